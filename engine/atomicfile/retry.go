package atomicfile

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/rogpeppe/go-internal/robustio"
)

const (
	patience     = 2 * time.Second
	longestPause = 10 * time.Millisecond
)

// isBusy reports whether err may mean only that another process has the file open. A missing file is not waited for.
func isBusy(err error) bool {
	return robustio.IsEphemeralError(err) && !errors.Is(err, fs.ErrNotExist)
}

// retry stands in for robustio's own loop, which cannot rename within an os.Root, and whose
// growing pauses leave too few tries against a reader that polls.
func retry(busy func(error) bool, try func() error) error {
	deadline := time.Now().Add(patience)
	for {
		err := try()
		if err == nil || !busy(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(rand.N(longestPause))
	}
}
