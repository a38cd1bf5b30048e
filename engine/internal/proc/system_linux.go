package proc

import (
	"bytes"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

const getTermios, setTermios = unix.TCGETS, unix.TCSETS

func processes() []process {
	entries, _ := os.ReadDir("/proc") // without /proc, only the process group is ended
	var list []process
	for _, entry := range entries {
		id, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		// The fields follow the program's name, which is in brackets and may hold anything.
		fields := stat[bytes.LastIndexByte(stat, ')')+1:]
		p, state := process{id: id}, ""
		if _, err := fmt.Sscan(string(fields), &state, &p.parent, &p.group); err == nil && state != "Z" {
			list = append(list, p)
		}
	}
	return list
}

func marked(id int, mark string) bool {
	environment, _ := os.ReadFile("/proc/" + strconv.Itoa(id) + "/environ")
	return bytes.Contains(environment, []byte(mark))
}
