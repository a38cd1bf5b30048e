package journal

import (
	"encoding/json"
	"time"
)

const Cancelled Status = "cancelled"
const Completed Status = "completed"

func Create(path string) (*Journal, error) { panic(0) }

var ErrBusy error
var ErrCorrupt error
var ErrNewer error

const Failed Status = "failed"

type Journal struct {
	_ []int
}

func (*Journal) Path() string                                           { panic(0) }
func (*Journal) Records() []Record                                      { panic(0) }
func (*Journal) Append(recordType string, at time.Time, data any) error { panic(0) }
func (*Journal) Sync() error                                            { panic(0) }
func (*Journal) Close() error                                           { panic(0) }
func Live(path string) bool                                             { panic(0) }
func Open(path string) (*Journal, error)                                { panic(0) }
func Peek(path string) (Summary, error)                                 { panic(0) }
func Read(path string) (*Journal, error)                                { panic(0) }

type Record struct {
	V    int
	Type string
	At   time.Time
	Data json.RawMessage
}

func Remove(path string) error                                   { panic(0) }
func RequestStop(path string, reason string, at time.Time) error { panic(0) }

const Running Status = "running"

type Status string

type Stop struct {
	V      int
	At     time.Time
	Reason string
}

func Stopped(path string) *Stop { panic(0) }

type Summary struct {
	Status    Status
	Mode      string
	Topic     string
	Phase     string
	Replies   int
	UpdatedAt time.Time
}

const Suspended Status = "suspended"
const TypeStatus = "status"
const Version = 1
