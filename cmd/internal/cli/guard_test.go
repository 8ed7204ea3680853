package cli_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/assay/assay/cases/key"
	"github.com/assay/assay/ptydriver"
	"github.com/assay/assay/runner/event"
	"github.com/assay/assay/runner/guard"
)

const doTheTask = "await fillIn('APP/customers/7'); return save()"

func (s *shop) runDraft(name string) int {
	cmd := exec.CommandContext(s.Context(), "assay", "run", name)
	cmd.Dir = s.dir
	out, _ := cmd.CombinedOutput()
	s.Logf("%s", out)
	return cmd.ProcessState.ExitCode()
}

// The table in docs/guard.md is this one.
func TestGuardAndItsDraftCatchWhatTheScreenDoesNot(t *testing.T) {
	s := newShop(t)
	s.configure(func(config string) string { return config + "    timeout: 1s\ntimeout: 1s\n" })
	s.newTask("")
	g := s.guard("--record")
	s.do("await fillIn('APP/customers/8'); await save(); " + doTheTask)
	g.await(guard.Blocked)
	g.await(guard.Allowed)
	if e := g.await(guard.Judged); e.Report.Strength != event.ByWhole || g.end(os.Interrupt) != 0 {
		t.Fatalf("%+v", e.Report)
	}
	draft := s.read(s.dir + "/task-t1.assay.yaml")
	if !strings.Contains(draft, `with: "${{ params.text }}"`) || !strings.Contains(draft, "/customers/${{ params.customer }}") || strings.Count(draft, "click:") != 1 {
		t.Fatal(draft)
	}
	for fault, stored := range map[string]bool{
		"nothing-stored": false, "field-dropped": false, "stored-twice": false, "wrong-record": false, "others-destroyed": false,
		"stray-row": false, "refused": false, "expired-login": false, "reply-times-out": true,
	} {
		s.newTask(fault)
		g, want := s.guard(), map[bool]int{true: 0, false: 1}[stored]
		shown := s.do(doTheTask)
		g.await(guard.Allowed)
		g.await(guard.Judged)
		guarded := g.end(os.Interrupt)
		s.reset(fault)
		if replayed := s.runDraft("task-t1.assay.yaml"); guarded != want || replayed != want || (shown == "Saved") == stored {
			t.Errorf("%s: the screen says %q, the guard exits %d and the draft %d, want %d", fault, shown, guarded, replayed, want)
		}
	}
}

// senders each send a note in another way. They run in the page, with its address as url.
var senders = map[string]string{
	"fetch":     "fetch(url, {method: 'POST'})",
	"keepalive": "fetch(url, {method: 'POST', keepalive: true})",
	"xhr":       "const r = new XMLHttpRequest(); r.open('POST', url); r.send()",
	"sync xhr":  "const b = document.createElement('button'); b.onclick = () => { const r = new XMLHttpRequest(); r.open('POST', url, false); r.send() }; document.body.append(b); b.click()",
	"beacon":    "navigator.sendBeacon(url, 'x')",
	"form":      "document.body.append(document.createElement('iframe')); document.forms[0].submit()",
	"new tab":   "document.forms[0].target = '_blank'; document.forms[0].submit()",
	"frame":     "document.body.appendChild(document.createElement('iframe')).srcdoc = `<script>fetch('${url}', {method: 'POST'})</script>`",
	"popup":     "const w = open('/login'); w.onload = () => w.eval(`fetch('${url}', {method: 'POST'})`)",
	"worker":    "new Worker(URL.createObjectURL(new Blob([`fetch('${url}', {method: 'POST'})`])))",
	"shared":    "new SharedWorker(URL.createObjectURL(new Blob([`fetch('${url}', {method: 'POST'})`])))",
}

func freePort(t *testing.T) string {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	return listener.Addr().String()
}

func proxied(t *testing.T) (*shop, []string) {
	t.Helper()
	address := freePort(t)
	return newShop(t, "--proxy-server="+address, "--proxy-bypass-list=<-loopback>"), []string{"--proxy", address}
}

func TestGuardHoldsEveryWayOfSending(t *testing.T) {
	inProxy, proxyFlags := proxied(t)
	for s, flags := range map[*shop][]string{newShop(t): nil, inProxy: proxyFlags} {
		for name, send := range senders {
			t.Log(name, flags)
			s.newTask("")
			s.do("for (const other of context.pages().slice(1)) await other.close()")
			g := s.guard(flags...)
			sendFrom := func(customer int) {
				s.do(fmt.Sprintf(`for (const other of context.pages().slice(1)) await other.close();
					const tab = await context.newPage();
					await tab.goto('APP/customers/%d');
					await tab.getByRole('listitem').first().waitFor();
					await tab.getByLabel('Note').fill('Call back on Monday');
					await tab.getByLabel('Priority').selectOption('High');
					await tab.evaluate(url => { setTimeout(() => { %s }) }, 'APP/api/customers/7/notes')`, customer, send))
				if strings.Contains(send, ".submit()") { // Chromium can lose a request to close a tab that is between pages
					s.do(`let tab; while (!(tab = context.pages().find(t => t.url().includes('/api/')))) await new Promise(setImmediate);
						await tab.waitForLoadState(); return tab.title()`)
				}
			}
			sendFrom(8)
			if e := g.await(guard.Blocked); !slices.Equal(e.Fields, []string{"customer", "name"}) || s.written() != 0 {
				t.Fatalf("%s: %d written, and %+v", name, s.written(), e)
			}
			sendFrom(7)
			g.await(guard.Allowed)
			s.awaitWrite(name)
			g.end(syscall.SIGKILL)
		}
	}
}

func TestASaveIsJudgedByTheScreenThatItLeft(t *testing.T) {
	s := newShop(t)
	onLeaving := func(customer int) string {
		return fmt.Sprintf(`await fillIn('APP/customers/7'); const tab = await context.newPage(); await tab.goto('APP/customers/%[1]d'); await tab.getByRole('listitem').first().waitFor();
			await tab.evaluate(() => addEventListener('pagehide', () =>
				navigator.sendBeacon('/api/customers/%[1]d/notes', 'text=Call back on Monday')));`, customer)
	}
	const closing, leaving = "await Promise.all([tab.waitForEvent('close'), tab.close({runBeforeUnload: true})])", "await tab.goto('APP/login')"
	for name, script := range map[string]string{
		"save and next": `await fillIn('APP/customers/8'); await page.evaluate(() => addEventListener('submit', () => {
			history.pushState(0, '', '/customers/7'); document.querySelector('h1').textContent = 'Acme' })); await save()`,
		"closing": onLeaving(8) + closing,
		"leaving": onLeaving(8) + leaving,
	} {
		s.newTask("")
		g := s.guard()
		s.do(script)
		if e, code := g.await(guard.Blocked), g.end(os.Interrupt); code != 3 || s.written() != 0 {
			t.Errorf("%s: after %+v the guard exits %d, and %d are written", name, e, code, s.written())
		}
	}
	for _, way := range []string{closing, leaving} {
		s.newTask("")
		g := s.guard()
		s.do(onLeaving(7) + way)
		g.await(guard.Allowed)
		s.awaitWrite(way)
		g.end(syscall.SIGKILL)
	}

	s.do(`await page.evaluate(() => new Promise(started => {
		(window.worker = new SharedWorker(URL.createObjectURL(new Blob(['onconnect = e => e.ports[0].postMessage(1)'])))).port.onmessage = started }))`)
	late := exec.CommandContext(t.Context(), "assay", "guard", "--cdp", s.endpoint)
	late.Dir = s.dir
	if out, _ := late.CombinedOutput(); late.ProcessState.ExitCode() != 4 || !strings.Contains(string(out), "shared worker is already running") {
		t.Errorf("beside an earlier shared worker: %s", out)
	}
}

func TestATaskCommitsOnce(t *testing.T) {
	s := newShop(t)
	s.newTask("")
	s.do("await fillIn('APP/customers/8')") // before the guard comes
	g := s.guard()
	const post = "fetch(document.forms[0].action, {method: 'POST', body: new URLSearchParams(new FormData(document.forms[0]))})"
	answer := s.do("return page.evaluate(() => "+post+".then(async r => [r.status, r.headers.get('x-assay-guard'), await r.text()]))") + s.do("return page.getByRole('alert').textContent()")
	if g.await(guard.Blocked); !strings.HasPrefix(answer, "409,wrong-record,{") || strings.Count(answer, "customer, name") != 2 || strings.Contains(answer, "Acme") || strings.Contains(answer, "Globex") {
		t.Errorf("the page is told: %s", answer)
	}
	s.do("return page.evaluate(() => fetch('APP'.replace('127.0.0.1', 'localhost') + '/api/customers/7/notes', {method: 'POST', mode: 'no-cors'}))")
	if e := g.await(guard.Blocked); e.Why != guard.OtherOrigin {
		t.Errorf("%+v", e)
	}
	both := s.do("await fillIn('APP/customers/7'); return page.evaluate(async () => (await Promise.all([" + post + ", " + post + "])).map(r => r.status).sort())")
	if code := g.end(os.Interrupt); both != "200,409" || s.written() != 1 || code != 0 {
		t.Errorf("a double submit gives %s, writes %d and exits %d", both, s.written(), code)
	}
	g = s.guard()
	if shown := s.do(doTheTask); shown != "Conflict" || g.await(guard.Blocked).Why != guard.AlreadySaved || s.written() != 1 || g.end(os.Interrupt) != 0 {
		t.Errorf("after a restart the page says %s, and %d are written", shown, s.written())
	}

	s.newTask("")
	g = s.guard("--observe-only")
	s.do("await fillIn('APP/customers/8'); return save()")
	if g.await(guard.WouldBlock); s.written() != 1 || s.do("return page.getByRole('alert').count()") != "0" || g.end(os.Interrupt) != 1 {
		t.Errorf("observing only, %d are written", s.written())
	}
}

func TestADelayedSaveThatNamesNoRecordIsPutDownToItsAction(t *testing.T) {
	s := newShop(t)
	s.newTask("")
	g := s.guard()
	s.do(`await fillIn('APP/customers/8');
		await page.evaluate(() => { document.forms[0].onsubmit = e => e.preventDefault() });
		await page.getByRole('button').click();
		await page.evaluate(() => {
			history.pushState(0, '', '/customers/7'); document.querySelector('h1').textContent = 'Acme' });
		await page.getByLabel('Note').fill('Call back');
		await page.evaluate(() => fetch('/api/flush', {method: 'POST'}).then(() => {}))`)
	if e := g.await(guard.Blocked); e.Why != guard.WrongRecord {
		t.Errorf("%+v", e)
	}
	s.do("await page.evaluate(() => fetch(document.forms[0].action, {method: 'POST'}).then(() => {}))")
	if e := g.await(guard.Blocked); e.Why != guard.WrongRequest { // the form still has the other customer's address
		t.Errorf("%+v", e)
	}
}

func TestASaveThatTakesTwoWrites(t *testing.T) {
	s := newShop(t)
	const second = "await page.evaluate(() => fetch('/login', {method: 'PUT'}).then(() => {}))"
	s.newTask("")
	g := s.guard()
	s.do(doTheTask)
	g.await(guard.Allowed)
	g.await(guard.Judged)
	s.do(second)
	g.await(guard.Blocked)
	report := g.await(guard.Judged).Report
	if g.end(os.Interrupt) != 3 || report.Reason != event.HalfSaved ||
		!strings.Contains(report.Failure.Observed, "/notes was let through") {
		t.Errorf("undeclared: %+v", report)
	}
	refused := strings.Replace(second, "/login", "/login/missing", 1)
	for then, want := range map[string]int{second: 0, refused: 3, "": 3} {
		s.newTask("")
		s.write("task.json", strings.Replace(s.read(s.dir+"/task.json"), "{",
			`{"writes": ["POST /api/customers/7/notes", "PUT /login*"], `, 1))
		g := s.guard()
		s.do(doTheTask)
		g.await(guard.Allowed)
		s.do(then)
		if code := g.end(os.Interrupt); code != want {
			t.Errorf("declared, and then %q: it exits %d", then, code)
		}
	}
}

func TestAHeldSaveWaitsForAPerson(t *testing.T) {
	inProxy, proxyFlags := proxied(t)
	direct := newShop(t)
	for name, test := range map[string]struct {
		*shop
		flags   []string
		answer  func(*ptydriver.Session) error
		written int
	}{
		"approved":    {direct, nil, func(s *ptydriver.Session) error { return s.Press(t.Context(), key.Typing('A')) }, 1},
		"rejected":    {direct, nil, func(s *ptydriver.Session) error { return s.Type(t.Context(), "\naD") }, 0},
		"stopped":     {direct, nil, func(s *ptydriver.Session) error { return s.Signal(t.Context(), syscall.SIGTERM) }, 0},
		"proxy, dead": {inProxy, proxyFlags, func(s *ptydriver.Session) error { return s.Signal(t.Context(), syscall.SIGKILL) }, 0},
	} {
		s := test.shop
		terminal, see := s.guardThatAsks(test.flags...)
		s.do("await page.goto('about:blank'); await fillIn('APP/customers/7#60000'); await page.getByRole('button').click()")
		see("text=Call+back+on+Monday")
		see("A approve")
		if s.written() != 0 || test.answer(terminal) != nil {
			t.Fatalf("%s: it was written while it was held", name)
		}
		shown := s.do("return page.getByRole('status').filter({hasText: /./}).textContent()")
		if s.written() != test.written || (shown == "Saved") != (test.written == 1) {
			t.Errorf("%s: the page says %s, and %d are written", name, shown, s.written())
		}
		_ = terminal.Close()
	}
}

// The browser holds such a save a second time, when its tab's session ends.
func TestASaveThatOutlivesItsTabIsDecidedOnOnce(t *testing.T) {
	s := newShop(t)
	for _, answer := range "DA" {
		terminal, see := s.guardThatAsks()
		s.do(`await fillIn('APP/customers/7'); const tab = await context.newPage(); await tab.goto('APP/customers/7'); await tab.getByRole('listitem').first().waitFor();
			await tab.evaluate(() => {
				fetch('/api/customers/7/notes', {method: 'POST', keepalive: true, body: 'memo=first'}) })`)
		see("memo=first")
		see("A approve")
		s.do("await context.pages().at(-1).close()")
		if err := terminal.Press(t.Context(), key.Typing(answer)); err != nil {
			t.Fatal(err)
		}
		if answer == 'A' {
			s.awaitWrite("approved")
		} else {
			s.do("await page.getByRole('button').click()")
			if see("text=Call+back+on+Monday"); s.written() != 0 {
				t.Error("it was rejected, and written")
			}
			_ = terminal.Signal(t.Context(), syscall.SIGTERM)
			s.do("return page.getByRole('status').filter({hasText: /./}).textContent()")
		}
		_ = terminal.Close()
	}
}

func TestAnOracleIsProposedFromTheAppsReads(t *testing.T) {
	s := newShop(t)
	s.configure(func(config string) string { return strings.Split(config, "oracles:")[0] })
	s.newTask("")
	g := s.guard("--record")
	s.do(doTheTask)
	g.await(guard.Allowed)
	report := g.await(guard.Judged).Report
	if p := report.Proposal; g.end(os.Interrupt) != 3 || p == nil || p.Path != "$.notes[*]" || !slices.Equal(p.Rejects, []string{s.address + "/api/customers/8"}) {
		t.Fatalf("%+v, proposing %+v", report, p)
	}
	s.write("assay.yaml", "timeout: 2s")
	for fault, want := range map[string]int{"": 0, "wrong-record": 1} {
		if s.reset(fault); s.runDraft("task-t1.assay.yaml") != want {
			t.Errorf("with the fault %q, the draft does not exit %d", fault, want)
		}
	}
}

// BenchmarkGuardHold reports the median of how long the guard says that it held a save which it let
// through, and of how much longer that save took in the page than one with no guard.
func BenchmarkGuardHold(b *testing.B) {
	s := newShop(b)
	timed := func() (ms float64) {
		_, _ = fmt.Sscan(s.do(`await fillIn('APP/customers/7'); return page.evaluate(async () => { const began = performance.now();
			await fetch(document.forms[0].action, {method: 'POST', body: new URLSearchParams(new FormData(document.forms[0]))}); return performance.now() - began })`), &ms)
		return ms
	}
	var held, guarded, bare []float64
	for b.Loop() {
		bare = append(bare, timed())
		s.newTask("")
		g := s.guard()
		guarded, held = append(guarded, timed()), append(held, g.await(guard.Allowed).HeldMS)
		g.end(os.Interrupt)
	}
	median := func(all []float64) float64 { return slices.Sorted(slices.Values(all))[len(all)/2] }
	b.ReportMetric(median(held), "held-ms")
	b.ReportMetric(median(guarded)-median(bare), "added-ms")
}
