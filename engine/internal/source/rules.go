package source

// A Rule names a kind of finding. CI set-ups match on these names, so they never change.
type Rule string

// The rules. docs/rules.md shows each of them.
const (
	RuleFile         Rule = "file"
	RuleYAMLSyntax   Rule = "yaml-syntax"
	RuleYAMLTrap     Rule = "yaml-trap"
	RuleTooLarge     Rule = "too-large"
	RuleVersion      Rule = "version"
	RuleUnknownKey   Rule = "unknown-key"
	RuleDuplicateKey Rule = "duplicate-key"
	RuleMissingKey   Rule = "missing-key"
	RuleMisplacedKey Rule = "misplaced-key"
	RuleBadValue     Rule = "bad-value"
	RuleBadName      Rule = "bad-name"
	RuleReservedName Rule = "reserved-name"
	RuleBadSchema    Rule = "bad-schema"
	RuleBadDefault   Rule = "bad-default"

	RuleUnknownPhase   Rule = "unknown-phase"
	RuleUnreachable    Rule = "unreachable"
	RuleDeadEnd        Rule = "dead-end"
	RuleNoFallback     Rule = "no-fallback"
	RuleShadowedRoute  Rule = "shadowed-route"
	RuleUnboundedCycle Rule = "unbounded-cycle"
	RuleLimitOverrun   Rule = "limit-overrun"

	RuleExprSyntax     Rule = "expr-syntax"
	RuleTemplateSyntax Rule = "template-syntax"
	RuleUnknownName    Rule = "unknown-name"
	RuleUnknownField   Rule = "unknown-field"
	RuleGuardType      Rule = "guard-type"
	RuleTypeMismatch   Rule = "type-mismatch"
	RuleEnumValue      Rule = "enum-value"
	RuleOutOfRange     Rule = "out-of-range"
	RuleEmptyConsensus Rule = "empty-consensus"
	RuleMaybeNil       Rule = "maybe-nil"
	RuleNotRun         Rule = "not-run"
	RuleRecursion      Rule = "recursion"
	RuleBadEvent       Rule = "bad-event"

	RuleBadCall      Rule = "bad-call"
	RuleWaitInBranch Rule = "wait-in-branch"
	RuleNoWorkspace  Rule = "no-workspace"
	RuleSharedThread Rule = "shared-thread"
	RuleBadExtends   Rule = "bad-extends"
	RuleBadPreset    Rule = "bad-preset"
	RuleBadTest      Rule = "bad-test"
)

// LintRules are those of the parser's rules that a file can break and still mean one thing. A stored mode is not held to them.
var LintRules = []Rule{RuleBadName, RuleReservedName, RuleBadDefault, RuleMisplacedKey}
