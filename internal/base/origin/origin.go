// Package origin writes the origin of an address.
package origin

import (
	"net/url"
	"strings"
)

// Of returns an address's scheme, host and port as a browser writes them.
func Of(u *url.URL) string {
	host := strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
	return u.Scheme + "://" + host
}
