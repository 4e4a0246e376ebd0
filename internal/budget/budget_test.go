package budget

import "testing"

func TestEachGreedyTenantLeavesRoomForTheNext(t *testing.T) {
	budget := New(64)
	for _, want := range []int64{32, 16, 8} {
		share, got := budget.NewShare(), int64(0)
		for share.Take(1) {
			got++
		}
		if got != want {
			t.Errorf("took %d, want %d", got, want)
		}
		t.Cleanup(func() { share.Return(got) })
	}
	if budget.Used() != 56 {
		t.Errorf("refusals left %d in use, want 56", budget.Used())
	}
}
