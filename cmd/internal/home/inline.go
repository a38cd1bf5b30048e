package home

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// inlineAt returns where a --files or --context that is a word of the last line begins, or -1.
func inlineAt(line string) int {
	for at := strings.LastIndexByte(line, '\n') + 1; at < len(line); at++ {
		if at > 0 && line[at-1] != ' ' && line[at-1] != '\n' {
			continue
		}
		if word, _, _ := strings.Cut(line[at:], " "); word == "--files" || word == "--context" {
			return at
		}
	}
	return -1
}

// splitInline separates a subject from the --files and --context that end it. Each path must exist:
// "What does --context do?" must not start a paid run on half a question.
func (sc *screens) splitInline(line string) (subject string, files, folders []string, err error) {
	at := inlineAt(line)
	if at < 0 {
		return line, nil, nil, nil
	}
	words, list := splitWords(line[at:]), &files
	for i, word := range words {
		switch {
		case strings.HasPrefix(word, "--") && i == len(words)-1:
			err = errors.New(sc.Sayf("%s needs a path after it.", "%s attend un chemin.", word))
		case word == "--files":
			list = &files
		case word == "--context":
			list = &folders
		default:
			*list, err = append(*list, sc.expand(word)), sc.checkPath(word)
		}
		if err != nil {
			return "", nil, nil, errors.Join(err, errors.New(sc.Say(
				"To write about the flag itself, put it in `backticks`.", "Pour parler de l'option elle-même, mettez-la entre `accents graves`.")))
		}
	}
	subject = strings.TrimSpace(line[:at])
	if subject == "" {
		err = errors.New(sc.Say("Write the subject first, then the files.", "Écrivez d'abord le sujet, puis les fichiers."))
	}
	return subject, files, folders, err
}

// expand does what a shell would do with a leading ~.
func (sc *screens) expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok && sc.runner.Home != "" {
		return filepath.Join(sc.runner.Home, rest)
	}
	return path
}

func (sc *screens) checkPath(path string) error {
	if _, err := os.Stat(sc.expand(path)); err != nil {
		return errors.New(sc.Sayf("There is no file or folder %q.", "Le fichier ou dossier %q n'existe pas.", path))
	}
	return nil
}

// splitWords splits a line at the spaces that no quotes enclose. A quote within a word is an apostrophe.
func splitWords(line string) (words []string) {
	for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
		var word string
		if quote := line[:1]; quote == `"` || quote == "'" {
			word, line, _ = strings.Cut(line[1:], quote)
		} else if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
			word, line = line[:end], line[end:]
		} else {
			word, line = line, ""
		}
		words = append(words, word)
	}
	return words
}

// completePath offers the two flags and, after one of them, the entries of the folder being typed.
func (sc *screens) completePath(line string) (words []string) {
	last := line[strings.LastIndexAny(line, " \n")+1:]
	if len(last) > 2 && strings.HasPrefix(last, "--") {
		return []string{"--files", "--context"}
	}
	if inlineAt(line) < 0 || last == "" && !slices.ContainsFunc([]string{"--files ", "--context "}, func(flag string) bool { return strings.HasSuffix(line, flag) }) {
		return nil
	}
	folder, prefix := filepath.Split(strings.TrimPrefix(last, `"`))
	entries, _ := os.ReadDir(filepath.Clean(sc.expand(folder))) // nothing to offer
	for _, entry := range entries {
		path := folder + entry.Name()
		if entry.IsDir() {
			path += "/"
		}
		if strings.Contains(path, " ") {
			path = `"` + path + `"`
		}
		if entry.Name()[0] != '.' || strings.HasPrefix(prefix, ".") {
			words = append(words, path)
		}
	}
	return words
}
