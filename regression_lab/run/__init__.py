"""Run one notebook in a sandboxed worker process, and return the observations as plain data.

In the grader's process
    session.py      runs the cells and the exercises, and restarts a worker that was lost
    process.py      starts one worker and sends it requests; watchdog.py enforces the limits
    disk_quota.py   measures the size and the entry count of a worker's directory
    fork_server.py  starts the process from which each worker is forked
In the worker process
    preload.py      builds the state that each worker inherits from the fork server
    worker.py       handles the requests
    shell.py        executes a cell; imports.py and definitions.py recover from cell errors
    stubs.py        disables the functions that timed out, until the exercises are executed
    environment.py  isolates the worker from the grader; sandbox.py applies the sandbox
    seccomp.py      lists the allowed system calls; file_operations.py emulates some denied calls
In both processes
    protocol.py     defines the requests and the replies
    outputs.py      collects and truncates a cell's outputs
    figure_cache/   renders each of the course's figures once for the whole class
    options.py      defines the configuration of a run; errors.py defines the exceptions
"""
