"""The seccomp filter of the Linux sandbox.

A system call that no rule matches fails with EPERM, such as one that creates a socket, process or
link, sends a signal, or changes a file's metadata.
"""

import errno
import os
import socket
from functools import cache
from typing import Any

# The system calls for computation, threads and file access that are safe with any arguments
ALLOWED_SYSTEM_CALLS = """
    read readv pread64 write writev pwrite64 lseek close dup dup2 dup3 fsync fdatasync ftruncate
    sendfile copy_file_range stat lstat fstat newfstatat statx statfs fstatfs access faccessat
    faccessat2 readlink readlinkat getdents64 getcwd chdir fchdir umask mkdir mkdirat rmdir unlink
    unlinkat rename renameat pipe pipe2 sendto recvfrom getsockname poll ppoll select pselect6
    epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2 brk mmap munmap mremap mprotect
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu rt_sigaction
    rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause nanosleep
    clock_nanosleep clock_gettime clock_getres gettimeofday time times getrusage getrandom uname
    sysinfo getpid getppid gettid getuid geteuid getgid getegid getrlimit exit exit_group
""".split()

CLONE_FILES = 0x400  # from linux/sched.h
CLONE_THREAD = 0x10000  # from linux/sched.h
CLONE_NAMESPACE_FLAGS = 0x7E020000  # the union of the CLONE_NEW* flags in linux/sched.h
FICLONE = 0x40049409  # from linux/fs.h
MADV_HWPOISON = 100  # from asm-generic/mman-common.h
SOCK_TYPE_MASK = 0xF  # from linux/net.h
TMPFILE_FLAG = 0o20000000  # O_TMPFILE without its O_DIRECTORY bit


@cache
def build_seccomp_filter() -> Any:
    """Return a filter that allows `ALLOWED_SYSTEM_CALLS`, and a few calls with safe arguments."""
    import pyseccomp

    seccomp_filter = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for system_call in ALLOWED_SYSTEM_CALLS:
        exists_on_architecture = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, system_call) != -1
        if exists_on_architecture:
            seccomp_filter.add_rule(pyseccomp.ALLOW, system_call)
    _add_file_rules(seccomp_filter)
    _add_descriptor_rules(seccomp_filter)
    _add_process_rules(seccomp_filter)
    return seccomp_filter


def _add_file_rules(seccomp_filter: Any) -> None:
    """Add the rules for opening, renaming and copying a file."""
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    # O_TMPFILE would hide a file from `DiskQuota`. Without it, `tempfile` creates a named file.
    for system_call, flags_index in [("open", 1), ("openat", 2)]:
        # Before Linux 6.2, Landlock lets O_RDONLY | O_TRUNC empty a read-only file.
        for mask, flags in [
            (os.O_TRUNC, 0),
            (os.O_ACCMODE, os.O_WRONLY),
            (os.O_ACCMODE, os.O_RDWR),
        ]:
            flags_condition = Arg(flags_index, MASKED_EQ, mask | TMPFILE_FLAG, flags)
            seccomp_filter.add_rule(ALLOW, system_call, flags_condition)
    # Without flags, renameat2 cannot create a whiteout device.
    seccomp_filter.add_rule(ALLOW, "renameat2", Arg(4, EQ, 0))
    # On ENOTSUP, `shutil` and `pathlib` copy a file without extended attributes or a reflink.
    for system_call in ("listxattr", "llistxattr", "flistxattr"):
        seccomp_filter.add_rule(ERRNO(errno.ENOTSUP), system_call)
    seccomp_filter.add_rule(ERRNO(errno.ENOTSUP), "ioctl", Arg(1, EQ, FICLONE))


def _add_descriptor_rules(seccomp_filter: Any) -> None:
    """Add the rules for `fcntl`, `flock` and `ioctl`.

    Signal-driven I/O, leases and directory notifications stay denied. With those features, the
    kernel signals or blocks another process, and Landlock restricts signals only since Linux 6.12.
    """
    import fcntl
    import termios

    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    for command in (
        fcntl.F_DUPFD,
        fcntl.F_DUPFD_CLOEXEC,
        fcntl.F_GETFD,
        fcntl.F_SETFD,
        fcntl.F_GETFL,
        fcntl.F_GETLK,
    ):
        seccomp_filter.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    seccomp_filter.add_rule(
        ALLOW, "fcntl", Arg(1, EQ, fcntl.F_SETFL), Arg(2, MASKED_EQ, os.O_ASYNC, 0)
    )
    # sqlite3 needs locks, but a lock on a library file could block another process. No other
    # process uses the working directory, so each lock request succeeds without effect.
    seccomp_filter.add_rule(ERRNO(0), "flock")
    for command in (fcntl.F_SETLK, fcntl.F_SETLKW):
        seccomp_filter.add_rule(ERRNO(0), "fcntl", Arg(1, EQ, command))
    for ioctl_request in (termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        seccomp_filter.add_rule(ALLOW, "ioctl", Arg(1, EQ, ioctl_request))


def _add_process_rules(seccomp_filter: Any) -> None:
    """Add the rules for threads, memory, socket pairs and resource limits."""
    from pyseccomp import ALLOW, EQ, ERRNO, GE, LT, MASKED_EQ, Arg

    # A thread must share the descriptor table, which `DiskQuota` scans for deleted files.
    thread_flags = CLONE_THREAD | CLONE_FILES
    seccomp_filter.add_rule(
        ALLOW, "clone", Arg(0, MASKED_EQ, thread_flags | CLONE_NAMESPACE_FLAGS, thread_flags)
    )
    # seccomp cannot inspect the flags of clone3. On ENOSYS, libc falls back to clone.
    seccomp_filter.add_rule(ERRNO(errno.ENOSYS), "clone3")
    # As root, MADV_HWPOISON and the flags of mbind affect pages that other processes share.
    seccomp_filter.add_rule(ALLOW, "madvise", Arg(2, LT, MADV_HWPOISON))
    seccomp_filter.add_rule(ALLOW, "mbind", Arg(5, EQ, 0))
    # On EINVAL, libc protects a thread's stack with mprotect instead of MADV_GUARD_INSTALL.
    seccomp_filter.add_rule(ERRNO(errno.EINVAL), "madvise", Arg(2, GE, MADV_HWPOISON))
    # asyncio's event loop needs a pair of Unix stream sockets.
    seccomp_filter.add_rule(
        ALLOW,
        "socketpair",
        Arg(0, EQ, socket.AF_UNIX),
        Arg(1, MASKED_EQ, SOCK_TYPE_MASK, socket.SOCK_STREAM),
    )
    # With `pid` 0 and a null `new_limit`, prlimit64 can only read a limit of this process.
    seccomp_filter.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
