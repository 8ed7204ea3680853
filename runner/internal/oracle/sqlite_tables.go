package oracle

import (
	"context"
	"regexp"
	"slices"
	"strings"
)

// sqliteCatalog has each table's name, the statement that made it if it is virtual, and the columns of its key.
const sqliteCatalog = `SELECT name, CASE WHEN rootpage = 0 THEN sql ELSE '' END,
		CASE WHEN rootpage = 0 THEN '' ELSE
			coalesce((SELECT group_concat(name) FROM pragma_table_info(t.name) WHERE pk > 0), '') END
	FROM sqlite_schema t WHERE type = 'table' AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name`

// sqliteTables lists the tables so that each row is read once. A virtual table keeps its rows in shadow tables,
// which change along with it. A shadow is left out only if what it holds is read somewhere else.
func sqliteTables(ctx context.Context, db database) (tables []table, err error) {
	rows, err := db.query(ctx, sqliteCatalog)
	repeats := map[string]bool{}
	for _, row := range rows {
		name, made := row.fields[0].text, row.fields[1].text
		t := table{name: name, from: `"` + strings.ReplaceAll(name, `"`, `""`) + `"`}
		t.key = columnList(row.fields[2].text)
		if made != "" {
			readable, shadows := virtualTable(made)
			if !readable {
				t.from = ""
			}
			for _, shadow := range shadows {
				repeats[name+"_"+shadow] = true
			}
		}
		tables = append(tables, t)
	}
	return slices.DeleteFunc(tables, func(t table) bool { return repeats[t.name] }), err
}

// virtualTable says whether to read the table that a statement made, and which of its shadows only repeat rows.
func virtualTable(made string) (readable bool, shadows []string) {
	words := sqlWords(made)
	after := func(lead ...string) (string, bool) {
		for i := range len(words) - len(lead) {
			if slices.Equal(words[i:i+len(lead)], lead) {
				return words[i+len(lead)], true
			}
		}
		return "", false
	}
	module, _ := after("using")
	content, keepsNoText := after("content", "=")
	// With no content at all, the index is the only place where a change shows.
	contentless := keepsNoText && (content == "" || content == "," || content == ")")
	switch {
	case module == "rtree" || module == "rtree_i32":
		return true, []string{"node", "parent", "rowid"}
	case contentless:
		return false, nil
	case module == "fts5" && keepsNoText:
		return false, []string{"config", "data", "docsize", "idx"}
	case module == "fts5":
		return true, []string{"config", "content", "data", "docsize", "idx"}
	case module == "fts3" || module == "fts4": // the driver lacks these, so the table of contents stands in
		return false, []string{"docsize", "segdir", "segments", "stat"}
	}
	return false, nil
}

// sqlToken matches a comment, a quoted name or string, a word, or a symbol.
var sqlToken = regexp.MustCompile(
	`--.*|(?s:/\*.*?(?:\*/|$))|(?:'[^']*')+|(?:"[^"]*")+|\[[^]]*]|(?:\x60[^\x60]*\x60)+|[\w\x{80}-\x{10ffff}]+|\S`)

// sqlWords splits a statement into its tokens, in lower case, without comments and quotes.
func sqlWords(statement string) (words []string) {
	for _, token := range sqlToken.FindAllString(strings.ToLower(statement), -1) {
		if !strings.HasPrefix(token, "--") && !strings.HasPrefix(token, "/*") {
			words = append(words, strings.Trim(token, "'\"[]`"))
		}
	}
	return words
}
