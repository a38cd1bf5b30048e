package schemas

type Document interface{ SchemaName() string }

func Marshal(doc Document) ([]byte, error)    { panic(0) }
func Names() []string                         { panic(0) }
func Prepare(names ...string)                 { panic(0) }
func Source(name string) ([]byte, bool)       { panic(0) }
func Validate(name string, data []byte) error { panic(0) }

type ViolationError struct {
	Schema string
	Err    error
}

func (*ViolationError) Error() string { panic(0) }
func (*ViolationError) Unwrap() error { panic(0) }
