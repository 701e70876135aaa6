package main

import (
	"fmt"
	"math"
	"os/exec"
	"path"
	"slices"
	"strings"
)

// peerCommand returns a command that offlint is measured against. It runs in the tree.
func peerCommand(name, tree string) ([]string, error) {
	switch name {
	case "ctags":
		return []string{name, "-R", "-f", "-", "--sort=no", "--languages=Fortran"}, nil
	case "ast-grep":
		return []string{name, "run", "-l", "cpp", "-p", "$F($A,$B,$C,$D,$E,$G)", "."}, nil
	case "cppcheck":
		return []string{name, "--quiet", "."}, nil
	case "clang-tidy":
		return clangTidy(tree)
	}
	return nil, fmt.Errorf("unknown peer %q", name)
}

// clangTidy runs the MPI checks on every C file. Unlike the others it needs the headers: the tree's and MPI's.
func clangTidy(tree string) ([]string, error) {
	files, err := sampleFiles(tree, `\.[ch]$`, math.MaxInt, func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	command := []string{"clang-tidy", "--quiet", "--checks=-*,mpi-*,clang-analyzer-optin.mpi.MPI-Checker"}
	var folders []string
	for _, file := range files {
		if path.Ext(file) == ".c" {
			command = append(command, file)
		} else if flag := "-I" + path.Dir(file); !slices.Contains(folders, flag) {
			folders = append(folders, flag)
		}
	}
	flags, err := exec.Command("mpicc", "--showme:compile").Output()
	if err != nil {
		return nil, fmt.Errorf("asking Open MPI for its headers: %w", err)
	}
	return slices.Concat(command, []string{"--"}, folders, strings.Fields(string(flags))), nil
}
