package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// eachGoFile parses the module's Go files, and names each by its path from the module's root.
func eachGoFile(t *testing.T, visit func(path string, file *ast.File, places *token.FileSet)) {
	places := token.NewFileSet()
	err := fs.WalkDir(os.DirFS("../.."), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != "." && (entry.Name()[0] == '.' || entry.Name() == "testdata"):
			return fs.SkipDir
		case !strings.HasSuffix(path, ".go"):
			return nil
		}
		file, err := parser.ParseFile(places, "../../"+path, nil, parser.SkipObjectResolution)
		if err == nil {
			visit(path, file, places)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// packageRows reads the table of packages in the manual, as one pattern for each row.
func packageRows(t *testing.T) (rows []*regexp.Regexp) {
	page, err := os.ReadFile("../../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Packages | Job |\n|---|---|\n")
	table, _, _ = strings.Cut(table, "\n\n")
	asPattern := strings.NewReplacer("`, `", "|", "`", "", "/...", "(/.+)?", "*", "[^/]+", "{", "(", ",", "|", "}", ")")
	for line := range strings.Lines(table) {
		names := strings.TrimSpace(strings.Split(line, "|")[1])
		rows = append(rows, regexp.MustCompile("^("+asPattern.Replace(names)+")$"))
	}
	return rows
}

func TestImportsPointDownTheManualsTable(t *testing.T) {
	rows := packageRows(t)
	rowOf := func(pkg string) int {
		return slices.IndexFunc(rows, func(row *regexp.Regexp) bool { return row.MatchString(pkg) })
	}
	eachGoFile(t, func(name string, file *ast.File, _ *token.FileSet) {
		own := rowOf(path.Dir(name))
		if own < 0 {
			t.Errorf("docs/architecture.md does not list the package of %s", name)
		}
		for _, spec := range file.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "palabre/")
			if ours && rowOf(imported) < own && !strings.HasSuffix(name, "_test.go") {
				t.Errorf("%s imports %s, which is above it in docs/architecture.md", name, imported)
			}
		}
	})
}

func TestNoChangeHidesInAHeader(t *testing.T) {
	eachGoFile(t, func(_ string, file *ast.File, places *token.FileSet) {
		for node := range ast.Preorder(file) {
			var init ast.Stmt
			var condition ast.Expr
			switch statement := node.(type) {
			case *ast.IfStmt:
				init, condition = statement.Init, statement.Cond
			case *ast.SwitchStmt:
				init = statement.Init
			}
			if init != nil && !declaresOrIsTested(init, condition) {
				t.Errorf("%s: put this statement on a line of its own", places.Position(init.Pos()))
			}
		}
	})
}

// declaresOrIsTested allows `x := f(); …`, and `x, err = f(); err != nil` with its like.
func declaresOrIsTested(init ast.Stmt, condition ast.Expr) bool {
	assignment, ok := init.(*ast.AssignStmt)
	if !ok || assignment.Tok == token.DEFINE || condition == nil {
		return ok && assignment.Tok == token.DEFINE
	}
	last := types.ExprString(assignment.Lhs[len(assignment.Lhs)-1])
	return slices.Contains([]string{last, "!" + last, last + " != nil", last + " == nil"}, types.ExprString(condition))
}
