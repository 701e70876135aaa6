package parallel

import (
	"slices"
	"testing"
)

func TestAStandInGoesOnWhileAWorkerWaits(t *testing.T) {
	const count = 50
	done, last := make([]int, count), make(chan struct{})
	Share(count, 1, func(crew *Crew) func(int) {
		return func(index int) {
			switch done[index]++; index {
			case 0, 1:
				crew.Await(last)
			case count - 1:
				close(last)
			}
		}
	})
	if !slices.Equal(done, slices.Repeat([]int{1}, count)) {
		t.Errorf("done so often: %v", done)
	}
}
