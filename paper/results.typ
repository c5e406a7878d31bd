// How the article reads the workflow's results. No measured number is typed into it.

#let quoted = json("numbers.json")
#let captions = json("captions.json")
#let claims = json("claims.json")

#let scientific(text) = {
  show regex("\d(\.\d+)?e[-+]?\d+"): found => {
    let (mantissa, exponent) = found.text.split("e")
    let power = $10^#str(int(exponent))$
    if mantissa == "1" { power } else { $#mantissa times #power$ }
  }
  text
}

// A config may leave an experiment out.
#let n(key) = scientific(quoted.at(key, default: "[not run]"))

#let counted(verdict) = claims.filter(claim => claim.verdict == verdict).len()

#let ruled(header, rows, ..options) = {
  set text(size: 7.5pt)
  set par(justify: false)
  table(
    columns: header.len(),
    align: left,
    stroke: none,
    inset: (x: 3.5pt, y: 2.8pt),
    ..options,
    table.hline(),
    table.header(..header.map(strong)),
    table.hline(stroke: 0.4pt),
    ..rows.flatten().map(scientific),
    table.hline(),
  )
}

#let markdown-tables(file) = for block in read(file).trim().split("\n\n") {
  let rows = block.split("\n").map(line => line.split("|").slice(1, -1).map(str.trim))
  ruled(rows.first(), rows.slice(2))
}

#let captioned(file, ..options) = {
  let original = file.match(regex("^(transfer|hybrid)_fig(\d)"))
  let after = if original != none {
    let (kind, number) = original.captures
    [After Fig.~#number of #cite(if kind == "transfer" { <inubushi> } else { <lesjak> }).]
  }
  figure(image(file), caption: [#captions.at(file) #after], ..options)
}

// Every figure or table whose file name starts with one of these, in that order.
#let displays(..starts) = for start in starts.pos() {
  for (file, caption) in captions.pairs().filter(((file, _)) => file.starts-with(start)) {
    if file.ends-with(".md") {
      figure(markdown-tables(file), kind: table, caption: caption, placement: top)
    } else {
      captioned(file, placement: top)
    }
  }
}

// Figures of one column's width, side by side.
#let beside(..names) = {
  let files = names.pos().map(name => name + ".pdf").filter(file => file in captions)
  let figures = files.map(captioned)
  place(top, float: true, grid(columns: (1fr, 1fr), gutter: 8pt, align: bottom, ..figures))
}

#let claims-table(paper) = {
  let row(claim) = (
    [#claim.claim #if claim.note != "" { linebreak(); emph(claim.note) }],
    claim.theirs,
    claim.criterion,
    claim.ours_text,
    if claim.verdict == "reproduced" { claim.verdict } else { strong(claim.verdict) },
  )
  let rows = claims.filter(claim => claim.paper == paper).map(row)
  let header = ("Claim", "Their value", "Criterion", "Ours", "Verdict")
  figure(
    ruled(header, rows, columns: (2.3fr, 1.3fr, 2.2fr, auto, auto)),
    kind: table,
    caption: [The claims of #paper.],
  )
}
