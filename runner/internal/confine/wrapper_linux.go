//go:build linux && (amd64 || arm64)

package confine

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/assay/assay/runner/internal/intercept"
)

// wrapperName is the first argument of a confined command as it starts. The others are its orders, the command's
// path, and its own arguments.
const wrapperName = "assay-confined"

// orders are what a wrapper is told.
type orders struct {
	Address string
	Folders []string
	// Landlock is the version of Landlock to use.
	Landlock int
}

func init() { intercept.Wrapper(os.Args, wrapperName, becomeConfined) }

// becomeConfined execs a command, confined. Without a command it only tries the confinement.
func becomeConfined(args []string) error {
	var o orders
	if err := json.Unmarshal([]byte(args[0]), &o); err != nil {
		return err
	}
	if err := filter().Install(o.Address); err != nil {
		return err
	}
	if err := restrictWrites(o); err != nil {
		return fmt.Errorf("the system refuses Landlock's rules: %w", err)
	}
	if err := dropPowers(); err != nil {
		return fmt.Errorf("cannot give up root's powers: %w", err)
	}
	if len(args) > 1 {
		return fmt.Errorf("cannot start %s: %w", args[1], syscall.Exec(args[1], args[2:], os.Environ()))
	}
	if err := os.Chmod(o.Folders[0], 0o700); err != nil {
		return errors.New("the system does not let assay read a program's system calls")
	}
	return nil
}

// landlockVersion returns the version of Landlock that the kernel has, or 0.
func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// terminals has the pseudo-terminals. Landlock cannot tell whose each is, so the supervisor guards them.
const terminals = "/dev/pts"

// harmlessDevices may be written to.
var harmlessDevices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", terminals}

// restrictWrites applies Landlock to this thread.
func restrictWrites(o orders) error {
	const withTruncate, withDevices, withScopes = 3, 5, 6
	const ofFolders = unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG |
		unix.LANDLOCK_ACCESS_FS_MAKE_SOCK | unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_SYM | unix.LANDLOCK_ACCESS_FS_REFER
	ofFiles := uint64(unix.LANDLOCK_ACCESS_FS_WRITE_FILE)
	if o.Landlock >= withTruncate {
		ofFiles |= unix.LANDLOCK_ACCESS_FS_TRUNCATE
	}
	if o.Landlock >= withDevices {
		ofFiles |= unix.LANDLOCK_ACCESS_FS_IOCTL_DEV
	}
	attr := unix.LandlockRulesetAttr{Handled_access_fs: ofFiles | ofFolders}
	if o.Landlock >= withScopes { // a second line, behind the supervisor
		attr.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET,
		uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return errno
	}
	for _, folder := range o.Folders {
		if err := permit(ruleset, folder, attr.Handled_access_fs); err != nil {
			return err
		}
	}
	for _, device := range harmlessDevices {
		_ = permit(ruleset, device, ofFiles) // one that is missing needs no leave
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func permit(ruleset uintptr, path string, access uint64) error {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_CLOEXEC, 0)
	if err != nil {
		return &os.PathError{Op: "open", Path: path, Err: err}
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: access, Parent_fd: int32(fd)}
	_, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH,
		uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
	if errno != 0 {
		return &os.PathError{Op: "permit", Path: path, Err: errno}
	}
	return nil
}

// dropPowers keeps root from setting the clock, rebooting, opening raw sockets and the like. Root keeps its access
// to files, which Landlock bounds. The filter has set no_new_privs, so an exec does not bring the powers back.
func dropPowers() error {
	const kept = 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_DAC_READ_SEARCH | 1<<unix.CAP_CHOWN | 1<<unix.CAP_FOWNER
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var has [2]unix.CapUserData
	if err := unix.Capget(&header, &has[0]); err != nil {
		return err
	}
	left := [2]unix.CapUserData{{Effective: has[0].Effective & kept, Permitted: has[0].Permitted & kept}}
	return unix.Capset(&header, &left[0])
}
