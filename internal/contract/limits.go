package contract

import (
	"cmp"
	"time"

	"github.com/toolcat-dev/toolcat/api/v1alpha1"
)

// Limits bound the messages of one catalog.
type Limits struct {
	RequestBytes, ResultBytes, BlockBytes, Blocks, Depth int
	Audio                                                time.Duration
}

// LimitsOf fills in the default of each limit that is not set. It accepts nil.
func LimitsOf(set *v1alpha1.Limits) Limits {
	if set == nil {
		set = &v1alpha1.Limits{}
	}
	return Limits{
		RequestBytes: cmp.Or(int(set.RequestBytes), 4<<20),
		ResultBytes:  cmp.Or(int(set.ResultBytes), 16<<20),
		BlockBytes:   cmp.Or(int(set.BlockBytes), 8<<20),
		Blocks:       cmp.Or(int(set.Blocks), 1000),
		Depth:        cmp.Or(int(set.JSONDepth), 128),
		Audio:        set.AudioDuration.Or(10 * time.Minute),
	}
}
