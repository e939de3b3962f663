# Sent to the shell in every box. What runs after each command uses only builtins: one fork would
# cost as much as a typical predicate.
# Variables start with _, so as not to overwrite one that commands inherit.

trap : HUP INT TERM

# Takes the folders that hold each layer's writes. `_own` has the paths that we wrote to ourselves.
remember_pristine() {
    _writable=
    for _folder in "$@" /dev /dev/shm; do
        _writable="$_writable $_folder/* $_folder/./.*"  # ./ fails if it can't be entered
    done
    set -- /proc/[0-9]*
    _own_processes=$#
    find_traces
    _pristine=$_traces _left=
}

# Sets `_running` if a command has left a process behind.
find_processes() {
    set -- /proc/[0-9]*
    [ $# = "$_own_processes" ] && _running= || _running=yes
}

# Sets `_left` if a command has left anything else for the next to find.
find_traces() {
    set -- $_writable /dev/mqueue/*
    _traces=$*
    for _folder in . /tmp /var/tmp /dev/shm "$HOME"; do
        [ -w "$_folder" ] || _traces="$_traces $_folder"
    done
    for _path in $_own; do
        [ -w "$_path" ] && { [ -d "$_path" ] || [ "$_path" -ot /bin/sh ]; } ||
            _traces="$_traces $_path"
    done
    # A closed connection holds its port for a minute. The first file is the quicker to read.
    read -r _lingering </sys/class/net/lo/statistics/tx_packets ||
        { read -r _ && read -r _ _ _ _ _ _ _lingering _; } </proc/net/sockstat
    _traces="$_traces $_lingering"
    # `read` goes a byte at a time, but `.` does not. The heading of each table calls `key`,
    # and a row, which starts with a number, is a command that is not found.
    for _table in /proc/sysvipc/shm /proc/sysvipc/sem /proc/sysvipc/msg; do
        command . $_table || _traces="$_traces $_table"
    done
    [ "$_traces" = "$_pristine" ] || _left=yes
} 2>/dev/null

key() { :; }

# Sets `_cap` if the kernel has had to enforce one. Only Docker shows a cgroup, of either version.
find_cap() {
    _cap=
    for _file in memory.events pids.events memory/memory.oom_control pids/pids.events; do
        while read -r _name _count; do
            case $_file:$_name:$_count in
                *:0) ;;
                *:oom_kill:*) _cap=memory ;;
                *pids.events:max:*) _cap=${_cap:-processes} ;;
            esac
        done <"/sys/fs/cgroup/$_file"
    done
    [ -n "$_cap" ] || [ -z "$_left$_is_copy" ] || _cap=$(full_disk)
} 2>/dev/null

full_disk() {
    df -Pk . /tmp "$HOME" /dev/shm | while read -r _ _ _ _free _; do
        [ "$_free" = 0 ] && echo disk && break
    done
}
