package text

import (
	"time"
)

func Blank(s string) string { panic(0) }
func Clean(s string) string { panic(0) }

type Cleaner struct {
	_ int
}

func (*Cleaner) Next(piece string) string             { panic(0) }
func Closest(word string, candidates []string) string { panic(0) }
func Decode(data []byte) (string, error)              { panic(0) }

var ErrBinary error

func Hint(word string, candidates []string) string { panic(0) }
func Timestamp(t time.Time) string                 { panic(0) }
