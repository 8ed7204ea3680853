package oracle

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgconn"
	_ "modernc.org/sqlite" // the driver

	"github.com/assay/assay/cases"
)

// database is one read-only transaction, so that all tables are of one moment.
type database interface {
	query(ctx context.Context, text string, args ...string) ([]record, error)
	close()
}

// dialect is how to ask one kind of database.
type dialect struct {
	placeholder string
	tables      func(context.Context, database) ([]table, error)
}

// table is one table of a database.
type table struct {
	name string
	// from names it in a query. If it is empty, the rows are those of another table, and are not read again.
	from string
	key  []string
	// partOf names the table that it is a partition of.
	partOf string
}

func columnList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' })
}

// ONLY keeps the rows of a partition, or of a child, from being read through its parent as well.
const postgresCatalog = `WITH named AS (
		SELECT c.*, n.nspname,
			CASE WHEN n.nspname = 'public' THEN c.relname::text ELSE n.nspname || '.' || c.relname END AS name
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE c.relkind IN ('r', 'p') AND n.nspname <> 'information_schema' AND n.nspname !~ '^pg_')
	SELECT c.name, format('ONLY %I.%I', c.nspname, c.relname),
		coalesce((SELECT string_agg(a.attname, ',') FROM pg_index i
			JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = ANY (i.indkey)
			WHERE i.indrelid = c.oid AND i.indisprimary), ''),
		coalesce((SELECT name FROM named WHERE oid = pg_partition_root(c.oid)), '')
	FROM named c WHERE c.relkind = 'r' ORDER BY 1`

func postgresTables(ctx context.Context, db database) (tables []table, err error) {
	rows, err := db.query(ctx, postgresCatalog)
	for _, row := range rows {
		f := row.fields
		tables = append(tables, table{name: f[0].text, from: f[1].text, key: columnList(f[2].text), partOf: f[3].text})
	}
	return tables, err
}

var (
	sqliteDialect   = dialect{"?", sqliteTables}
	postgresDialect = dialect{"$", postgresTables}
)

// errNotYet marks a database or a table that is not there, which before a case means no records.
var errNotYet = errors.New("does not exist")

// claimsAll reports whether an oracle could hold only because some records are hidden from it.
func claimsAll(o cases.Oracle) bool {
	return o.Changes != nil || o.Count != nil || o.Exists != nil || len(o.Match.Absent) > 0 || o.Match.Equals != nil ||
		!o.Match.Regex.IsZero()
}

func (w World) readSQL(ctx context.Context, o cases.Oracle, r *reading) error {
	s := o.Source
	r.unit = "row"
	open := w.openSQLite
	d := sqliteDialect
	if s.SQLite.IsZero() {
		open = w.openPostgres
		d = postgresDialect
	}
	db, err := open(ctx, s)
	if err != nil {
		return err
	}
	defer db.close()
	if s.SQLite.IsZero() && claimsAll(o) {
		// A policy that would hide rows from us then makes the query an error.
		if _, err := db.query(ctx, "SELECT set_config('row_security', 'off', true)"); err != nil {
			return err
		}
	}
	defer func() { r.text = joined(r.records) }()
	if !s.Query.IsZero() {
		query, args, err := s.Query.Bind(w.Values, func(n int) string { return d.placeholder + strconv.Itoa(n) })
		if err == nil {
			r.records, err = db.query(ctx, query, args...)
		}
		return err
	}
	tables, err := d.tables(ctx, db)
	if err != nil {
		return err
	}
	return r.readTables(ctx, db, tables, s.Place.String())
}

// readTables reads every table. If one is named, it must be among them.
func (r *reading) readTables(ctx context.Context, db database, tables []table, named string) error {
	for i, t := range tables {
		if named != "" && t.partOf == named { // its partitions go by its name
			tables[i].name = named
		}
	}
	if named != "" && !slices.ContainsFunc(tables, func(t table) bool { return t.name == named && t.from != "" }) {
		return fmt.Errorf("the table %s %w", named, errNotYet)
	}
	r.parts = map[string]bool{}
	for _, t := range tables {
		if t.from == "" {
			r.parts[t.name] = true
			continue
		}
		rows, err := db.query(ctx, "SELECT * FROM "+t.from)
		if err != nil {
			return err
		}
		empty, again := r.parts[t.name]
		r.parts[t.name] = len(rows) == 0 && (empty || !again)
		for _, row := range rows {
			row.table = t.name
			row.key = t.key
			r.records = append(r.records, row)
		}
		if len(r.records) > maxRecords {
			return errTooLarge
		}
	}
	r.whole = true
	return nil
}

// rows gathers a query's rows. A row's text is its values with bars between.
type rows struct {
	records []record
	size    int
}

func (r *rows) add(names []string, values []value) error {
	row := record{}
	texts := make([]string, len(values))
	for i, v := range values {
		row.fields = append(row.fields, field{names[i], v})
		texts[i] = v.text
	}
	row.text = strings.Join(texts, "|")
	r.records = append(r.records, row)
	r.size += len(row.text)
	if len(r.records) > maxRecords || r.size > maxBytes {
		return errTooLarge
	}
	return nil
}

type sqliteDatabase struct {
	db *sql.DB
	tx *sql.Tx
}

func (w World) openSQLite(ctx context.Context, s cases.Source) (database, error) {
	path, err := w.path(s.SQLite)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return nil, fmt.Errorf("the database %w", errNotYet)
	}
	for _, suffix := range []string{"", "-journal", "-wal", "-shm"} { // opening a pipe would never return
		if info, err := os.Stat(path + suffix); err == nil && !info.Mode().IsRegular() {
			return nil, errNotPlain
		}
	}
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_dqs=0&_pragma=query_only(1)&_pragma=busy_timeout(1000)"}).String())
	if err != nil {
		return nil, err
	}
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return sqliteDatabase{db, tx}, nil
}

func (d sqliteDatabase) close() {
	_ = d.tx.Rollback() // nothing was written
	_ = d.db.Close()
}

func (d sqliteDatabase) query(ctx context.Context, text string, args ...string) ([]record, error) {
	bound := make([]any, len(args))
	for i, arg := range args {
		bound[i] = arg // outside a column's affinity, text never equals a number
		if whole, err := strconv.ParseInt(arg, 10, 64); err == nil && number.MatchString(arg) {
			bound[i] = whole
		} else if number.MatchString(arg) {
			bound[i], _ = strconv.ParseFloat(arg, 64)
		}
	}
	names, err := d.columns(ctx, text, bound)
	if err != nil {
		return nil, err
	}
	// The driver rewrites the text of a column that is declared as a time. A plus hides the declaration.
	aliases := make([]string, len(names))
	for i := range aliases {
		aliases[i] = fmt.Sprint("c", i)
	}
	text = fmt.Sprintf("WITH assay_query(%s) AS (%s\n) SELECT +%s FROM assay_query", strings.Join(aliases, ", "), strings.TrimRight(text, "; \t\r\n"), strings.Join(aliases, ", +"))
	found, err := d.tx.QueryContext(ctx, text, bound...)
	if err != nil {
		return nil, fmt.Errorf("it is not one SELECT: %w", err)
	}
	defer func() { _ = found.Close() }()
	var all rows
	for err == nil && found.Next() {
		values, into := make([]value, len(names)), make([]any, len(names))
		for i := range into {
			into[i] = &values[i]
		}
		if err = found.Scan(into...); err == nil {
			err = all.add(names, values)
		}
	}
	return all.records, errors.Join(err, found.Err())
}

func (d sqliteDatabase) columns(ctx context.Context, text string, bound []any) ([]string, error) {
	found, err := d.tx.QueryContext(ctx, text, bound...)
	if err != nil {
		if _, table, is := strings.Cut(err.Error(), "no such table: "); is {
			err = fmt.Errorf("the table %s %w", strings.TrimSuffix(table, " (1)"), errNotYet)
		}
		return nil, err
	}
	defer func() { _ = found.Close() }()
	names, err := found.Columns()
	if err == nil && len(names) == 0 {
		err = errors.New("the statement is not a query")
	}
	return names, errors.Join(err, found.Err())
}

// Scan implements sql.Scanner.
func (v *value) Scan(from any) error {
	switch from := from.(type) {
	case nil:
		*v = null
	case int64:
		*v = value{strconv.FormatInt(from, 10), numberValue}
	case float64:
		*v = value{strconv.FormatFloat(from, 'f', -1, 64), numberValue}
	case []byte:
		v.text = string(from)
		if !utf8.Valid(from) {
			v.text = `\x` + hex.EncodeToString(from)
		}
	default:
		v.text = fmt.Sprint(from)
	}
	return nil
}

type postgresDatabase struct{ conn *pgconn.PgConn }

func (w World) openPostgres(ctx context.Context, s cases.Source) (database, error) {
	address, err := s.Postgres.FillURL(w.Values)
	if err != nil {
		return nil, err
	}
	conn, err := pgconn.Connect(ctx, address)
	if err != nil {
		return nil, err
	}
	d := postgresDatabase{conn}
	// Once the first query has taken its snapshot, the transaction cannot be made to write.
	if _, err := conn.Exec(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SELECT 1").ReadAll(); err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

func (d postgresDatabase) close() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = d.conn.Close(ctx) // nothing was written
}

// postgresKinds has the types that are not text, by OID: bool, the integers, the floats and numeric.
var postgresKinds = map[uint32]valueKind{16: boolValue, 20: numberValue, 21: numberValue, 23: numberValue, 700: numberValue, 701: numberValue, 1700: numberValue}

func (d postgresDatabase) query(ctx context.Context, text string, args ...string) ([]record, error) {
	const undefinedTable = "42P01"
	bound := make([][]byte, len(args))
	for i, arg := range args {
		bound[i] = []byte(arg)
	}
	result := d.conn.ExecParams(ctx, text, bound, nil, nil, nil)
	var names []string
	for _, column := range result.FieldDescriptions() {
		names = append(names, column.Name)
	}
	var all rows
	for result.NextRow() {
		values := make([]value, len(names))
		for i, raw := range result.Values() {
			values[i] = (value{string(raw), postgresKinds[result.FieldDescriptions()[i].DataTypeOID]})
			switch {
			case raw == nil:
				values[i] = null
			case values[i].kind == boolValue:
				values[i].text = strconv.FormatBool(values[i].text == "t")
			}
		}
		if err := all.add(names, values); err != nil {
			return nil, err
		}
	}
	_, err := result.Close()
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == undefinedTable {
		err = fmt.Errorf("%s %w", strings.TrimSuffix(refusal.Message, " does not exist"), errNotYet)
	} else if ok && strings.Contains(refusal.Message, "row-level security") {
		err = fmt.Errorf("%s, which could hide a change; connect as a role with BYPASSRLS", refusal.Message)
	} else if err == nil && len(names) == 0 {
		err = errors.New("the statement is not a query")
	}
	return all.records, err
}
