// The exported API of release e64b258, as declarations only. .ci/api.sh compares the module with it.
// Fields named _ stand for unexported ones, and keep a struct comparable or not.
module palabre

go 1.26.0
