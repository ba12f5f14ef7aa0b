package cache

import (
	"sync/atomic"
	"time"
)

// Stats says how storing has gone in all caches of the process.
type Stats struct {
	Offered  int64         // words that were to be stored
	Lost     int64         // those that found no place
	Renewing time.Duration // for which one goroutine held the others back from a new table
}

// totals are added to once for each batch.
var totals struct{ offered, lost, renewing atomic.Int64 }

// ReadStats returns the totals so far.
func ReadStats() Stats {
	return Stats{totals.offered.Load(), totals.lost.Load(), time.Duration(totals.renewing.Load())}
}
