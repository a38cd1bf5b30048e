package proc

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

const (
	errCommandLineTooLong = windows.ERROR_FILENAME_EXCED_RANGE
	maxCommandLine        = 32767
)

// A tree is a job object. Windows kills its processes when its handle closes, as it does when we die.
type tree struct{ job windows.Handle }

func connect(cmd *exec.Cmd, c Command) (*streams, error) {
	s, err := connectPipes(cmd, c)
	if c.Terminal != nil {
		cmd.Stderr = cmd.Stdout
	}
	return s, err
}

func startTree(cmd *exec.Cmd, _ bool) (*tree, error) {
	// The program starts suspended, so that it has no child before it is in the job.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
	if isBatch(cmd.Path) {
		system, err := windows.GetSystemDirectory()
		if err != nil {
			return nil, err
		}
		cmd.SysProcAttr.CmdLine = batchLine(cmd.Path, cmd.Args[1:])
		cmd.Path = filepath.Join(system, "cmd.exe")
	}
	// Windows refuses a longer line. Wine does not.
	if len(utf16.Encode([]rune(windows.ComposeCommandLine(cmd.Args)))) >= maxCommandLine {
		return nil, errCommandLineTooLong
	}
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	t := &tree{job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = cmd.Start()
	}
	if err == nil {
		if err = t.adopt(uint32(cmd.Process.Pid)); err != nil {
			_ = cmd.Process.Kill()
			_ = cmd.Wait()
		}
	}
	if err != nil {
		t.release()
		return nil, err
	}
	return t, nil
}

// adopt puts a suspended process in the job and lets it run.
func (t *tree) adopt(id uint32) error {
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, id)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process) //nolint:errcheck // nothing was written
	if err := windows.AssignProcessToJobObject(t.job, process); err != nil {
		return err
	}
	threads, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPTHREAD, 0)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(threads) //nolint:errcheck // nothing was written
	entry := windows.ThreadEntry32{Size: uint32(unsafe.Sizeof(windows.ThreadEntry32{}))}
	for err = windows.Thread32First(threads, &entry); err == nil; err = windows.Thread32Next(threads, &entry) {
		if entry.OwnerProcessID != id {
			continue
		}
		thread, err := windows.OpenThread(windows.THREAD_SUSPEND_RESUME, false, entry.ThreadID)
		if err != nil {
			return err
		}
		_, err = windows.ResumeThread(thread)
		return errors.Join(err, windows.CloseHandle(thread))
	}
	return err
}

func (t *tree) end()     { _ = windows.TerminateJobObject(t.job, 1) }
func (t *tree) release() { _ = windows.CloseHandle(t.job) }

func exitOf(state *os.ProcessState) Exit { return Exit{Code: state.ExitCode()} }
