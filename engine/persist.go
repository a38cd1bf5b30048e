package engine

import "palabre/engine/journal"

func (r *run) storeStatus(f *frame, status journal.Status) error {
	for f.caller != nil {
		f = f.caller
	}
	return r.append(journal.TypeStatus, statusRecord{
		Summary: journal.Summary{
			Status: status, Mode: f.mode.Name, Topic: shorten(f.topic()), Phase: r.report.Outcome, Replies: r.replies, Usage: journal.Usage(r.spent),
			Final: r.report.Failure != nil && !r.report.Resumable, Uncertain: r.report.Uncertain || r.unsafeEffects > 0,
		},
		ActiveMs: r.active().Milliseconds(), Failure: r.report.Failure, ExportPath: r.report.ExportPath,
	})
}

func (r *run) append(recordType string, data any) error {
	if r.inspecting {
		return nil
	}
	r.report.UpdatedAt = r.host.Now()
	if r.log == nil {
		return nil
	}
	return r.storageFailure(r.log.Append(recordType, r.report.UpdatedAt, data))
}

// appendResult also gives the record its line, which orders the commits of a copy.
func (r *run) appendResult(record *resultRecord) error {
	err := r.append(typeResult, record)
	if r.log != nil {
		record.line = r.past.inherited + len(r.log.Records())
	}
	return err
}

func (r *run) sync() error {
	r.unsynced = false
	if r.log == nil {
		return nil
	}
	return r.storageFailure(r.log.Sync())
}

// commit stores a record that must be on disk before the run goes on.
func (r *run) commit(recordType string, data any) error {
	if err := r.append(recordType, data); err != nil {
		return err
	}
	return r.sync()
}

func (r *run) storageFailure(err error) error {
	if err == nil {
		return nil
	}
	failure := failf(KindStorageError, "the run cannot be stored: %v; free some space or fix the folder's permissions", err)
	if r.storageErr == nil {
		r.storageErr = failure
	}
	return failure
}
