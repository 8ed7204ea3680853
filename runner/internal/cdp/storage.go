package cdp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"

	protocol "github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	cookies "github.com/chromedp/cdproto/storage"
	"github.com/chromedp/cdproto/target"

	"github.com/assay/assay/runner/backend"
	"github.com/assay/assay/runner/internal/devtools"
)

// storage is a site's cookies and local storage as a case found them. Nothing is cleared
// beforehand, so nothing is lost if assay is killed.
type storage struct {
	site    *url.URL
	cookies []*network.Cookie
	// local is JSON: a list of keys and values.
	local string
}

func (v *visit) saveStorage(ctx context.Context, address string) (s *storage, err error) {
	site, err := url.Parse(address)
	if err != nil || site.Scheme != "http" && site.Scheme != "https" && site.Scheme != "file" {
		return nil, err
	}
	s = &storage{site: site}
	if s.cookies, err = v.cookiesOf(ctx, site); err != nil {
		return nil, err
	}
	if s.local, err = v.onSite(ctx, site, "JSON.stringify(Object.entries(localStorage))"); err != nil {
		return nil, fmt.Errorf("cannot read the site's local storage, to put it back later; set trigger.keep_storage to go without: %w", err)
	}
	return s, nil
}

func (v *visit) cookiesOf(ctx context.Context, site *url.URL) ([]*network.Cookie, error) {
	all, err := devtools.Post(v.router.root, cookies.GetCookies, cookies.GetCookiesParams{})(ctx)
	return slices.DeleteFunc(all.Cookies, func(c *network.Cookie) bool {
		return c.Domain != site.Hostname() && (!strings.HasPrefix(c.Domain, ".") || !strings.HasSuffix("."+site.Hostname(), c.Domain))
	}), err
}

func (v *visit) restoreStorage(ctx context.Context) error {
	s := v.storage
	if s == nil {
		return nil
	}
	quoted, _ := json.Marshal(s.local) // a string always can be
	_, localErr := v.onSite(ctx, s.site, fmt.Sprintf(`{
		const was = new Map(JSON.parse(%s));
		for (const key of Object.keys(localStorage)) if (!was.has(key)) localStorage.removeItem(key);
		for (const [key, value] of was) localStorage.setItem(key, value);
		''}`, quoted))
	now, err := v.cookiesOf(ctx, s.site)
	var changes []*network.CookieParam
	missingFrom := func(list []*network.Cookie, c *network.Cookie) bool {
		return !slices.ContainsFunc(list, func(other *network.Cookie) bool { return reflect.DeepEqual(other, c) })
	}
	for _, c := range now {
		if expired := *c; missingFrom(s.cookies, c) {
			expired.Session = false
			expired.Expires = 1
			changes = append(changes, paramOf(&expired))
		}
	}
	for _, c := range s.cookies {
		if missingFrom(now, c) {
			changes = append(changes, paramOf(c))
		}
	}
	for _, change := range changes { // in order, as one may replace another
		err = errors.Join(err, devtools.Post(v.router.root, cookies.SetCookies, cookies.SetCookiesParams{Cookies: []*network.CookieParam{change}}).Err(ctx))
	}
	return errors.Join(localErr, err)
}

func paramOf(c *network.Cookie) *network.CookieParam {
	p := &network.CookieParam{
		Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Secure: c.Secure, HTTPOnly: c.HTTPOnly, SameSite: c.SameSite,
		Priority: c.Priority, SourceScheme: c.SourceScheme, SourcePort: c.SourcePort, PartitionKey: c.PartitionKey,
	}
	if !c.Session {
		p.Expires = protocol.TimeSinceEpoch(c.Expires)
	}
	return p
}

// onSite evaluates an expression with a site's origin: in a borrowed tab that is there, or else
// on an empty page, in a tab of its own, that the site's server never hears of.
func (v *visit) onSite(ctx context.Context, site *url.URL, expression string) (_ string, err error) {
	origin := site.Scheme + "://" + site.Host
	if v.borrowed != nil {
		if at, _ := v.Eval(ctx, string(v.borrowed.TargetID), "location.origin"); at == origin {
			return v.Eval(ctx, string(v.borrowed.TargetID), expression)
		}
	}
	made, err := devtools.Post(v.router.root, target.CreateTarget, target.CreateTargetParams{URL: "about:blank", Background: new(true)})(ctx)
	if err != nil {
		return "", err
	}
	aside := &visit{tabs: newTabs(v.router, backend.Page{})}
	defer func() { err = errors.Join(err, aside.closeTab(ctx, made.TargetID)) }()
	if err := v.router.take(ctx, aside.tabs, made.TargetID); err != nil {
		return "", err
	}
	tab := aside.link(string(made.TargetID))
	err = devtools.Waits{
		devtools.Post(tab, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}).Err,
		devtools.Post(tab, fetch.Enable, fetch.EnableParams{}).Err,
	}.Err(ctx)
	if err == nil {
		err = devtools.Post(tab, page.Navigate, page.NavigateParams{URL: origin + "/"}).Err(ctx)
	}
	if err != nil {
		return "", err
	}
	return aside.Eval(ctx, string(made.TargetID), expression)
}
