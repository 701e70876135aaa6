package link_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"offlint/internal/ir"
	"offlint/internal/ir/irtest"
	"offlint/internal/link"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func TestAlternatesAreNotReachedFromOtherFiles(t *testing.T) {
	units := scanText(`-- caller.f90 --
subroutine caller
  call rare
end
-- other.f90 --
subroutine rare
  call caller
  call rarer
end
subroutine rarer
end
`)
	program := link.New(units[:1], units[1:], ir.MarkOpenACC)
	for name, want := range map[string]int{"caller": 0, "rare": 2} {
		r := routineNamed(t, units, name)
		if bound, possible := targetsIn(program.NewBinder().Bind(r).Body), program.AppendCallees(nil, r); len(bound) != want || len(possible) != want {
			t.Errorf("%s reaches %d and may call %d; want %d", name, len(bound), len(possible), want)
		}
	}
}

func TestCalleesLeavesOutOtherPrograms(t *testing.T) {
	program := link.New(scan(archives(t)["testdata/programs.txtar"]), nil, ir.MarkOpenACC)
	var got []string
	for _, callee := range program.AppendCallees(nil, routineNamed(t, program.Units(), "a")) {
		got = append(got, irtest.Where(callee))
	}
	slices.Sort(got)
	if want := []string{"near near.f90:1", "tied lib.f90:6", "tied lib2.f90:4"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestCalleesLeavesOutOperatorsOfUnnamedClasses(t *testing.T) {
	program := linked(`-- a.cpp --
struct Functor { void operator()() {} };
void bystander(int *a) { a[0] = abs(1); }
void user() { run(Functor{}); }
`)
	for name, want := range map[string]int{"bystander": 0, "user": 1} {
		if got := len(program.AppendCallees(nil, routineNamed(t, program.Units(), name))); got != want {
			t.Errorf("%s may call %d routines", name, got)
		}
	}
}

func TestCalleesLeavesOutMethodsOfUnseenClasses(t *testing.T) {
	program := linked(`-- common.h --
int limit();
-- pool.h --
#include "common.h"
struct Pool { virtual void free(void *p) = 0; void grow(); };
-- pool.cpp --
#include "pool.h"
struct Arena : Pool { void free(void *p) override {} };
void Pool::grow() {}
-- user.cpp --
#include "pool.h"
void user(Pool &pool, void *p) { pool.free(p); pool.grow(); }
-- plain.cpp --
#include "common.h"
void plain(void *p) { free(p); grow(); }
-- rival.cpp --
#include "common.h"
struct Cache { virtual void free(void *p) = 0; };
void rival(Cache &cache, void *p) { cache.free(p); }
`)
	for name, want := range map[string]int{"user": 2, "plain": 0, "rival": 0} {
		if got := len(program.AppendCallees(nil, routineNamed(t, program.Units(), name))); got != want {
			t.Errorf("%s may call %d routines; want %d", name, got, want)
		}
	}
}

func TestHoldsAcrossAnEditElsewhere(t *testing.T) {
	const text = `-- user.f90 --
subroutine user
  use used
end
subroutine reader
  use used
  x = 1
end
-- used.f90 --
module used
  real :: x
end
-- unused.f90 --
module unused
end
`
	before, after := scanText(text), scanText(text)
	binder := link.New(before, nil, ir.MarkOpenACC).NewBinder()
	binder.Bind(routineNamed(t, before, "reader"))
	if !link.New([]*ir.Unit{before[0], before[1], after[2]}, nil, ir.MarkOpenMPTarget).Holds(binder.Assumptions()) {
		t.Error("an unrelated edit breaks the assumptions")
	}
	if link.New([]*ir.Unit{before[0], after[1], before[2]}, nil, ir.MarkOpenACC).Holds(binder.Assumptions()) {
		t.Error("the assumptions outlast an edit of the used module")
	}
}

// identities prints a bound body with the addresses of what it refers to outside itself.
func identities(binder *link.Binder, r *ir.Routine) string {
	body := binder.Bind(r).Body
	var out strings.Builder
	out.WriteString(irtest.Print(body))
	for _, target := range targetsIn(body) {
		fmt.Fprintf(&out, " %p", target)
	}
	for _, name := range nodesIn[*ir.Name](body) {
		if v := name.Var; v != nil && (v.Storage != ir.Local && v.Scope != nil && v.Scope.Kind != ir.BlockScope && v.Scope.Routine == nil || v.Attributes.Has(ir.Implicit) || v.Common != "") {
			fmt.Fprintf(&out, " %p", v)
		}
	}
	for _, member := range nodesIn[*ir.Member](body) {
		fmt.Fprintf(&out, " %p", member.Field)
	}
	return out.String()
}

func TestHoldsImpliesTheSameBinding(t *testing.T) {
	all := archives(t)
	var readings [2][]*ir.Unit // each file twice, as before and after an edit
	for _, path := range slices.Sorted(maps.Keys(all)) {
		for i := range readings {
			readings[i] = append(readings[i], scan(all[path])...)
		}
	}
	held, broken := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		var programs [2]*link.Program
		for p := range programs {
			var units, alternates []*ir.Unit
			for i, unit := range readings[0] {
				switch rapid.IntRange(0, 12).Draw(t, "fate") {
				case 10:
					alternates = append(alternates, unit)
				case 11:
					units = append(units, readings[1][i])
				case 12:
				default:
					units = append(units, unit)
				}
			}
			programs[p] = link.New(units, alternates, rapid.SampledFrom([]ir.Marks{ir.MarkOpenACC, ir.MarkOpenMPTarget}).Draw(t, "model"))
		}
		for _, r := range routinesOf(programs[0].Units()) {
			binder := programs[0].NewBinder()
			want := identities(binder, r)
			if !programs[0].Holds(binder.Assumptions()) {
				t.Fatalf("the assumptions of %s fail in their own program", irtest.Where(r))
			}
			if !programs[1].Holds(binder.Assumptions()) {
				broken++
				continue
			}
			held++
			if got := identities(programs[1].NewBinder(), r); got != want {
				t.Fatalf("%s was\n%s\nand is\n%s", irtest.Where(r), want, got)
			}
		}
	})
	if held == 0 || broken == 0 {
		t.Errorf("%d held and %d broke", held, broken)
	}
}

func TestBindingDependsOnNeitherOrderNorConcurrency(t *testing.T) {
	for path, archive := range archives(t) {
		program := link.New(scan(archive), nil, ir.MarkOpenACC)
		routines := routinesOf(program.Units())
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				binder := program.NewBinder()
				for _, r := range slices.Backward(routines) {
					program.AppendCallees(nil, r)
					binder.Bind(r)
				}
				if printBound(routines, func() *link.Binder { return binder }) != string(archive.Files[len(archive.Files)-1].Data) {
					t.Errorf("%s: a binder that has seen other routines binds differently", path)
				}
			})
		}
		group.Wait()
	}
}

func FuzzBind(f *testing.F) {
	for _, archive := range archives(f) {
		var text strings.Builder
		for _, file := range archive.Files[:len(archive.Files)-1] {
			text.Write(includeLine.ReplaceAll(file.Data, nil))
		}
		f.Add(text.String())
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ReplaceAll(includeLine.ReplaceAllString(text, ""), "-- ", "")
		program := linked("-- a.f90 --\n" + text + "\n-- a.cpp --\n" + text)
		for _, r := range routinesOf(program.Units()) {
			binder := program.NewBinder()
			program.AppendCallees(nil, r)
			for _, e := range nodesIn[ir.Expr](binder.Bind(r).Body) {
				if binder.TypeOf(e) == nil {
					t.Fatalf("%s has no type", irtest.Print(e))
				}
			}
		}
	})
}

// chainOfModules makes files whose modules each use the one before.
func chainOfModules(count int) []*ir.Unit {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "-- m%[1]d.f90 --\nmodule m%[1]d\nuse m%[2]d\nreal :: a%[1]d(9)\ncontains\n", i+1, i)
		fmt.Fprintf(&text, "subroutine s%[1]d\ncall s%[2]d(abs(a%[1]d(1)))\nend subroutine\nend module\n", i+1, i)
	}
	return scanText(text.String())
}

func BenchmarkNew(b *testing.B) {
	units := chainOfModules(2000)
	for b.Loop() {
		link.New(units, nil, ir.MarkOpenACC)
	}
}

func BenchmarkBind(b *testing.B) {
	units := chainOfModules(50)
	program := link.New(units, nil, ir.MarkOpenACC)
	for b.Loop() {
		program.NewBinder().Bind(units[len(units)-1].Routines[0])
	}
}
