package engine

import (
	"context"
	"encoding/json"
	"time"

	"palabre/engine/driver"
	"palabre/engine/journal"
	"palabre/engine/relay"
)

type Agent struct {
	Name  string
	Role  string
	Type  string
	Model string
}

type Budget struct {
	Calls    int
	Tokens   int
	Duration time.Duration
	Cost     float64
}

const BuiltinPrefix = "builtin:"

type Call struct {
	Key
	Agent   Agent
	Request driver.Request
}

const CallActivity StepKind = 6
const CallEnded StepKind = 7
const CallStarted StepKind = 4
const CallText StepKind = 5

type Changes struct {
	Seats  map[string][]Pick
	Agents []Agent
	Budget Budget
	Dir    string
}

func CheckName(name string) error { panic(0) }

type Choice struct {
	Name        string
	Description string
	Fields      []Field
	Slash       []string
	Text        string
}

type Command struct {
	Name   string
	Fields map[string]any
}

func (*Command) UnmarshalJSON(data []byte) error { panic(0) }

type Diagnostic struct {
	File     string
	Line     int
	Column   int
	Severity Severity
	Rule     string
	Message  string
	Source   string
}

func (Diagnostic) String() string { panic(0) }

type Diagnostics []Diagnostic

func (Diagnostics) HasErrors() bool { panic(0) }
func (Diagnostics) String() string  { panic(0) }

type Drivers func(agent string) (driver.Driver, error)

func (Drivers) Ask(ctx context.Context, call Call) (driver.Reply, error) { panic(0) }

type Edge struct {
	Label string
	To    string
	When  string
	File  string
	Line  int
}

const EdgeTaken StepKind = 3

type Effect struct {
	Key
	Action    string
	StartedAt time.Time
	EndedAt   time.Time
	Agent     string
	Role      string
	Model     string
	Text      string
	Output    json.RawMessage
	Trailer   json.RawMessage
	Usage     *driver.Usage
	Command   *Command
	Program   *ProgramResult
	Relay     *relay.Result
	Failure   *Failure
}

var ErrSuspend error

type Event struct {
	JSON           []byte
	Key            Key
	Type           string
	Agent          string
	Role           string
	Content        string
	Message        string
	Turn           int
	TotalTurns     int
	Response       int
	TotalResponses int
	Mode           string
	Topic          string
	Turns          int
	Agents         []Agent
	SummaryEnabled bool
	SummaryAgent   string
	FilesCount     int
	Phase          string
	Kind           driver.Kind
	RetryAfter     driver.RetryAfter
	Budget         string
	Prompt         string
	Commands       []string
	OutputPath     string
	SessionID      string
	Status         journal.Status
	Outcome        string
	Resumable      bool
	ExitCode       int
	Result         json.RawMessage
	Usage          Usage
}

func Exec(ctx context.Context, p Program) (ProgramResult, error) { panic(0) }

type Failure struct {
	Phase   string
	Agent   string
	Role    string
	Turn    int
	Kind    driver.Kind
	Message string
	Details driver.Details
	Budget  string
	_       int
}

func (*Failure) Event() Event  { panic(0) }
func (*Failure) Error() string { panic(0) }

type Field struct {
	Name        string
	Description string
	Type        string
	Schema      json.RawMessage
	Choices     []any
	Required    bool
	Default     any
	_           int
}

func (Field) Parse(typed string) (any, error) { panic(0) }

type File struct {
	Path    string
	Size    int
	Content string
}

type Gate struct {
	Phase   string
	Prompt  string
	Choices []Choice
	Refused *Refusal
}

func (*Gate) Parse(line string) (Command, error) { panic(0) }

type Graph struct {
	Start  string
	Phases []Phase
}

const GuardTested StepKind = 2

type Host struct {
	Ask    func(context.Context, Call) (driver.Reply, error)
	Serial bool
	Wait   func(context.Context, *Gate) (Command, error)
	Run    func(context.Context, Program) (ProgramResult, error)
	Relay  func(context.Context, RelayRequest) relay.Result
	Export func(*Report) (path string, err error)
	Event  func(Event)
	Stream bool
	Trace  func(Step)
	Now    func() time.Time
	Pause  func(context.Context, time.Duration)
}

type Input struct {
	Field
	Flags    []string
	FromFile bool
}

func Inspect(j *journal.Journal, now time.Time) (*Report, error) { panic(0) }

type Key struct {
	Phase   string
	Visit   int
	Index   int
	Attempt int
}

const KindBudgetExceeded driver.Kind = "budget-exceeded"
const KindInvalidOutput driver.Kind = "invalid-output"
const KindLimitExceeded driver.Kind = "limit-exceeded"
const KindModeError driver.Kind = "mode-error"
const KindNoQuorum driver.Kind = "no-quorum"
const KindStorageError driver.Kind = "storage-error"
const KindUncertain driver.Kind = "uncertain"

type Limits struct {
	Calls   int
	Asks    int
	Replies int
}

type Loader struct {
	Find  func(name string) (path string, err error)
	Modes func() []string
}

func (Loader) Mode(path string) (*Mode, Diagnostics)     { panic(0) }
func (Loader) Preset(path string) (*Preset, Diagnostics) { panic(0) }

type Message struct {
	Phase     string
	Agent     string
	Role      string
	Text      string
	CreatedAt time.Time
}

type Mode struct {
	_ int
}

func (*Mode) Graph() *Graph                    { panic(0) }
func (*Mode) Name() string                     { panic(0) }
func (*Mode) Description() string              { panic(0) }
func (*Mode) Path() string                     { panic(0) }
func (*Mode) Sources() map[string]string       { panic(0) }
func (*Mode) Checkpoint() bool                 { panic(0) }
func (*Mode) HasSideEffects() bool             { panic(0) }
func (*Mode) Waits() bool                      { panic(0) }
func (*Mode) ReadsFiles() bool                 { panic(0) }
func (*Mode) Inputs() []Input                  { panic(0) }
func (*Mode) Seats() []Seat                    { panic(0) }
func (*Mode) Plan(opts Options) (*Plan, error) { panic(0) }
func Notice(message string) Event              { panic(0) }

type Options struct {
	Inputs   map[string]any
	Seats    map[string][]Pick
	Preset   *Preset
	Defaults func(key string) (value json.RawMessage, found bool)
	Agents   []Agent
	Files    []File
	Budget   Budget
	Session  Session
}

type Phase struct {
	Name        string
	Description string
	Action      string
	Detail      string
	Each        string
	Limit       string
	Edges       []Edge
	Callee      *Graph
}

const PhaseEntered StepKind = 1

type Pick struct {
	Agent string
	Model string
	Role  string
}

type Plan struct {
	_ []int
}

func (*Plan) Mode() *Mode                                                             { panic(0) }
func (*Plan) Setup() Setup                                                            { panic(0) }
func (*Plan) Limits() Limits                                                          { panic(0) }
func (*Plan) Check(ctx context.Context, drivers Drivers) error                        { panic(0) }
func (*Plan) Relays() (known []RelayRequest)                                          { panic(0) }
func (*Plan) With(changes Changes) (*Plan, error)                                     { panic(0) }
func (*Plan) Run(ctx context.Context, j *journal.Journal, host Host) (*Report, error) { panic(0) }
func (*Plan) Start() (Event, error)                                                   { panic(0) }

type Preset struct {
	_ int
}

func (*Preset) Name() string             { panic(0) }
func (*Preset) Description() string      { panic(0) }
func (*Preset) Path() string             { panic(0) }
func (*Preset) Source() string           { panic(0) }
func (*Preset) ModePath() string         { panic(0) }
func (*Preset) Seats() map[string][]Pick { panic(0) }
func (*Preset) Inputs() map[string]any   { panic(0) }

type Program struct {
	Key
	Args  []string
	Stdin string
	Dir   string
}

type ProgramResult struct {
	Stdout   string
	Stderr   string
	ExitCode int
}

func ReadSource(path string) (string, error) { panic(0) }

type Refusal struct {
	Kind    string
	Message string
}

func (*Refusal) Error() string { panic(0) }

type RelayRequest struct {
	Key
	From    string
	To      string
	Message string
	Subject string
	Task    string
	PR      string
	Open    bool
	Timeout time.Duration
}

type Report struct {
	Plan       *Plan
	Topic      string
	Status     journal.Status
	Outcome    string
	Success    bool
	Result     any
	ExitCode   int
	Failure    *Failure
	Gate       *Gate
	View       map[string]any
	Path       []string
	Effects    []*Effect
	Transcript []Message
	Usage      Usage
	UpdatedAt  time.Time
	Markdown   string
	ExportPath string
}

func Restore(j *journal.Journal) (*Plan, error) { panic(0) }

type Seat struct {
	Name        string
	Description string
	Role        string
	List        bool
	Min         int
	Max         int
	Required    bool
	MemberOf    string
	AgentFlag   string
	ModelFlag   string
	RoleFlag    string
}

type Session struct {
	ID            string
	StartedAt     time.Time
	TimeZone      string
	Dir           string
	Language      string
	LanguageName  string
	Version       string
	Client        string
	ClientVersion string
	PullModels    bool
	Config        string
}

type Setup struct {
	Inputs  map[string]any
	Seats   map[string][]Agent
	Agents  []Agent
	Known   []Agent
	Files   []File
	Budget  Budget
	Session Session
}

type Severity string

const SeverityError Severity = "error"
const SeverityWarning Severity = "warning"

type Step struct {
	Kind StepKind
	Key
	Agent  string
	Role   string
	Text   string
	Edge   string
	To     string
	Holds  bool
	Reads  []string
	Effect *Effect
	Usage  Usage
}

type StepKind int

const Subject = "subject"

type Usage struct {
	Calls        int
	InputTokens  int
	CachedTokens int
	OutputTokens int
	CostUSD      float64
	Partial      bool
	CostPartial  bool
}

func Warning(message string) Event { panic(0) }
