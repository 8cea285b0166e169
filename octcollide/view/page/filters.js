// Which rows the filters keep.

// Matches a whole text, with * for any run of characters and ? for any one. Going back only to the
// last star keeps this quick where a regular expression would take exponential time.
function matchesPattern(pattern, text) {
  let [p, t, star, resume] = [0, 0, -1, 0];
  while (t < text.length) {
    if (pattern[p] === "*") [star, resume] = [p++, t];
    else if (pattern[p] === "?" || pattern[p] === text[t]) [p, t] = [p + 1, t + 1];
    else if (star >= 0) [p, t] = [star + 1, ++resume];
    else return false;
  }
  return /^\**$/.test(pattern.slice(p));
}

// Gives a test of a part. A plain term may be anywhere in a name, and a pattern is all of it.
function partTest(term) {
  const isPattern = /[*?]/.test(term);
  const fitsName = (name) => (isPattern ? matchesPattern(term, name) : name.includes(term));
  const fitsTag = (tag) => matchesPattern(term, tag.toLowerCase());
  const verdicts = new Map();
  return (part) => {
    if (!verdicts.has(part)) {
      const names = [part.name.toLowerCase(), part.label.toLowerCase()];
      verdicts.set(part, names.some(fitsName) || (term.includes("=") && part.tags.some(fitsTag)));
    }
    return verdicts.get(part);
  };
}

// Gives a test of a row. Each word of the text must fit one of its parts, or all of the text must,
// since names and tags hold spaces. Quotes join words.
function rowTest({ name, state, kind, tag }) {
  const text = name.trim().toLowerCase();
  const words = (text.match(/(?:"[^"]*"?|[^\s"])+/g) ?? []).map((word) => word.replaceAll('"', ""));
  const readings = [words.map(partTest), [partTest(text)]];
  return (row) =>
    (!state || row.state === state) &&
    (!kind || (kind === "failing" ? row.fails : row.kind === kind)) &&
    (!tag || row.parts.some((part) => part.tags.includes(tag))) &&
    readings.some((tests) => tests.every((test) => row.parts.some(test)));
}
