package testrun

import (
	"encoding/xml"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"palabre/engine/text"
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Cases []junitCase `xml:"testcase"`
}

type junitCase struct {
	Name    string      `xml:"name,attr"`
	Class   string      `xml:"classname,attr"`
	File    string      `xml:"file,attr"`
	Line    int         `xml:"line,attr"`
	Seconds string      `xml:"time,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

func newJUnitFault(message, details string) *junitFault {
	message, _, _ = strings.Cut(message, "\n")
	return &junitFault{text.Clean(message), text.Clean(details)}
}

// junitSuiteOf shows a file that could not run as one case with an error, so that CI does not take it for empty.
func junitSuiteOf(file testedFile) junitSuite {
	suite := junitSuite{Name: file.path}
	if file.diagnostics.HasErrors() {
		fault := newJUnitFault("the file or its mode has mistakes", file.diagnostics.String())
		suite.Errors, suite.Cases = 1, []junitCase{{Name: "loads", Class: file.path, File: file.path, Line: 1, Seconds: "0", Error: fault}}
	}
	for _, result := range file.results {
		entry := junitCase{Name: result.Name, Class: file.path, File: file.path, Line: result.Line, Seconds: fmt.Sprintf("%.3f", result.Elapsed.Seconds())}
		if result.Problems != nil {
			entry.Failure = newJUnitFault(result.Problems[0].Message, showProblems(result))
		}
		suite.Cases = append(suite.Cases, entry)
	}
	suite.Tests, suite.Failures = len(suite.Cases), countFailed(file.results)
	return suite
}

// WriteJUnit writes the results as JUnit XML, making the folder if need be.
func (report Report) WriteJUnit(path string) error {
	var doc junitReport
	for _, file := range report.files {
		suite := junitSuiteOf(file)
		doc.Suites = append(doc.Suites, suite)
		doc.Tests += suite.Tests
		doc.Failures += suite.Failures
		doc.Errors += suite.Errors
	}
	data, err := xml.MarshalIndent(doc, "", "  ")
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), 0o777)
	}
	if err == nil {
		err = os.WriteFile(path, fmt.Appendf(nil, "%s%s\n", xml.Header, data), 0o666)
	}
	if err != nil {
		return fmt.Errorf("the JUnit report was not written: %w", err)
	}
	return nil
}
