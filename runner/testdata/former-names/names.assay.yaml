# Its baseline is of format version 1, in which hidden labels gave no name. It is never made again.
trigger: {url: page.html}
steps: [snapshot: tree]
