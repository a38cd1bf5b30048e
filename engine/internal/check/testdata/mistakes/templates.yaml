version: 1
name: templates
inputs:
  subject: {type: string}
  fast: {type: boolean, default: false}
parts:
  unclosed: "Hello {{ inputs.subject"
  half: "Hello {{ inputs.subject } and {{ inputs.fast }}"
  noEnd: "{{ if inputs.fast }}Quick."
  extraEnd: "Quick.{{ end }}"
  twoElse: "{{ if inputs.fast }}a{{ else }}b{{ else }}c{{ end }}"
  endif: "{{ if inputs.fast }}Quick.{{ endif }}"
  elif: "{{ if inputs.fast }}a{{ elif usage.partial }}b{{ end }}"
  loop: "{{ for files }}x{{ end }}"
  range: "{{ range files }}x{{ end }}"
  handlebars: "{{#if inputs.fast}}x{{/if}}"
  jinja: "{% if inputs.fast %}x{% endif %}"
  goDot: "{{ .inputs.subject }}"
  trim: "{{- inputs.subject -}}"
  empty: "{{ }}"
  single: "About {inputs.subject}, or ${inputs.subject}."
  dollar: "About ${{ inputs.subject }}."
  filter: "{{ inputs.subject | upper }}"
  text: "{{ if inputs.subject }}x{{ end }}"
  hides: "{{ for inputs in files }}x{{ end }}"
  ping: "{{ parts.pong }}"
  pong: "{{ parts.ping }}"
  typo: "{{ parts.breif }} {{ t.subjet }}"
start: done
phases:
  done: {end: success}
