// Plant measures recall: it plants faults in a scratch copy of a tree, and counts those that offlint finds.
//
//	go -C tools build -o ../dist/plant ./cmd/plant
//	dist/plant -offlint ./offlint -kind drop-reduction,drop-update TREE... [-- offlint's options]
//
// The sample is drawn from all the places in all the trees. Of files with the same text, only the first has any.
// A fault is found if its file gains a finding of one of the kind's rules. The kinds are in kinds.go.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func main() {
	if err := run(os.Args[1:], os.Stdout); err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "plant:", err)
		os.Exit(2)
	}
}

func run(arguments []string, out io.Writer) (err error) {
	var names []string
	for _, k := range kinds {
		names = append(names, k.name)
	}
	flags := flag.NewFlagSet("plant [options] TREE... [-- offlint's options]", flag.ContinueOnError)
	offlint := flags.String("offlint", "offlint", "the `program` to measure")
	chosen := flags.String("kind", "", "the `kinds` of fault, with commas between: "+strings.Join(names, ", "))
	limit := flags.Int("limit", 30, "plant at most `n` faults of a kind")
	seed := flags.Uint64("seed", 1, "chooses the sample")
	match := flags.String("match", "", "plant only in files whose path matches the `pattern`")
	together := flags.Int("together", 30, "plant up to `n` faults, each in another folder, for one run of offlint")
	sameFolder := flags.Bool("same-folder", false, "let the faults of one run share a folder, as when each file is a program")
	if err := flags.Parse(arguments); err != nil {
		return err
	}
	trees, options := flags.Args(), []string(nil)
	if dashes := slices.Index(trees, "--"); dashes >= 0 {
		trees, options = trees[:dashes], trees[dashes+1:]
	}
	if len(trees) == 0 || *chosen == "" || *limit < 1 || *together < 1 {
		flags.Usage()
		return errors.New("name a tree and a kind, and plant at least one fault")
	}
	var wanted []kind
	for name := range strings.SplitSeq(*chosen, ",") {
		index := slices.Index(names, name)
		if index < 0 {
			return fmt.Errorf("unknown kind %q", name)
		}
		wanted = append(wanted, kinds[index])
	}
	paths, err := regexp.Compile(*match)
	if err != nil {
		return err
	}
	program, err := exec.LookPath(*offlint)
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return err
	}
	folder, err := os.MkdirTemp("", "plant")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(folder)) }()
	var beds []*seedbed
	var files []*file
	for index, tree := range trees {
		bed := &seedbed{tree: tree, folder: filepath.Join(folder, strconv.Itoa(index)), program: program, options: options}
		own, err := bed.copySources()
		if err != nil {
			return err
		}
		beds, files = append(beds, bed), append(files, own...)
	}
	taken := map[string]bool{}
	files = slices.DeleteFunc(files, func(f *file) bool {
		skipped := !paths.MatchString(f.path) || taken[f.text]
		taken[f.text] = taken[f.text] || !skipped
		return skipped
	})
	for _, k := range wanted {
		all := faultsOf(k, files)
		planted := sample(all, *limit, *seed)
		for _, bed := range beds {
			if err := bed.try(k, batches(plantedIn(bed, planted), *together, *sameFolder)); err != nil {
				return err
			}
		}
		if _, err := io.WriteString(out, summary(k, beds, planted, all)); err != nil {
			return err
		}
	}
	return nil
}

// sample picks faults at random, and keeps their order.
func sample(faults []*fault, limit int, seed uint64) []*fault {
	order := rand.New(rand.NewPCG(seed, 0)).Perm(len(faults))
	order = order[:min(limit, len(order))]
	slices.Sort(order)
	picked := make([]*fault, len(order))
	for i, index := range order {
		picked[i] = faults[index]
	}
	return picked
}

func plantedIn(bed *seedbed, faults []*fault) []*fault {
	return slices.DeleteFunc(slices.Clone(faults), func(f *fault) bool { return f.file.bed != bed })
}

// summary lists the misses, and counts the finds in each tree and in all.
func summary(k kind, beds []*seedbed, planted, all []*fault) string {
	var text strings.Builder
	for _, f := range planted {
		if !f.found {
			line := 1 + strings.Count(f.file.text[:f.start], "\n")
			fmt.Fprintf(&text, "missed %s:%d: %.80q => %.80q\n", filepath.Join(f.file.bed.tree, f.file.path), line, f.file.text[f.start:f.end], f.text)
		}
	}
	for _, bed := range beds {
		if own := plantedIn(bed, planted); len(beds) > 1 && len(own) > 0 {
			text.WriteString(tally(k.name+" in "+bed.tree, own, plantedIn(bed, all)))
		}
	}
	return text.String() + tally(k.name, planted, all)
}

func tally(title string, planted, possible []*fault) string {
	found := slices.DeleteFunc(slices.Clone(planted), func(f *fault) bool { return !f.found })
	return fmt.Sprintf("%s: found %d/%d, of %d places\n", title, len(found), len(planted), len(possible))
}
