version: 1
name: tab
start: done
phases:
  done:
	end: success
