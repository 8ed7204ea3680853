id: web/notes
scenario: A new note is listed
requires: {programs: [python3]}
services:
  site: {run: [python3, -m, http.server, --bind, 127.0.0.1, --directory, "${{ dir }}", "${{ services.site.port }}"]}
trigger:
  url: http://127.0.0.1:${{ services.site.port }}/
  reset: none # the page keeps nothing, so a browser that is already running needs no reset
steps:
  - expect: No notes yet
  - fill: {label: Note, with: buy milk}
  - check: Urgent
  - click: {role: button, name: Save}
  - expect: {role: status, text: Saved}
  - expect: {role: listitem, text: buy milk (urgent)}
  - snapshot: saved
