# Sent to the shell that looks after a box's services.

trap : HUP INT TERM

_logs=/tmp/.retest-services
mkdir -p $_logs

# Debian and Red Hat keep servers off a user's PATH. Of several versions, the newest wins.
_servers=/usr/local/sbin:/usr/sbin
for _folder in /usr/pgsql-??/bin /usr/lib/postgresql/??/bin; do
    [ -d "$_folder" ] && _servers=$_folder:$_servers
done
export PATH="$PATH:$_servers"

# In a session of its own, a server is out of reach of a command's `kill 0`.
_detached=$(command -v setsid)

# Takes a log's name and a command line, and sets `$!`.
launch() {
    _log=$_logs/$1
    shift
    $_detached "$@" </dev/null >"$_log" 2>&1 &
}

# Takes a process id. Sets `_code` to its exit code, or to nothing while it runs.
look_at() {
    _code=
    read -r _state </proc/$1/stat && case ${_state##*) } in [!Z]*) return ;; esac
    wait $1
    _code=$?
} 2>/dev/null

print_log() {
    tail -c 50000 "$_logs/$1" || cat "$_logs/$1"
} 2>/dev/null
