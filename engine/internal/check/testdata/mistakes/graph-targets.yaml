version: 1
name: targets
seats: {one: {}}
start: begin
phases:
  work:
    ask: seats.one
    prompt: Hello
    onError: recover
    next: stuck
  stuck:
    ask: seats.one
    prompt: "{{ phases.work.text }}"
  gate:
    wait:
      approve: {to: end}
      reject:
  routes:
    next:
      - if: usage.calls > 1
        goto: done
      - else: done
  done: {end: success}
