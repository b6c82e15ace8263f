# PostgreSQL runs the store's tests, on a socket in a temporary folder, until this shell exits.
if [ -z "${LP_POSTGRES_URL:-}" ]; then
  compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || debian postgresql
  postgres_bin=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
  postgres_dir=$(mktemp -d)
  postgres_as=()
  if [ "$(id -u)" = 0 ]; then # The server refuses to run as root.
    chown postgres "$postgres_dir"
    postgres_as=(runuser -u postgres --)
  fi
  postgres_ctl() { (cd / && "${postgres_as[@]}" "$postgres_bin/pg_ctl" -s -D "$postgres_dir/data" "$@"); }
  postgres_ctl init -o '--username=postgres --auth=trust --encoding=UTF8 --locale=C --no-sync'
  postgres_ctl start -l "$postgres_dir/log" -o "-c listen_addresses= -k $postgres_dir"
  trap 'postgres_ctl stop -m fast; rm -rf "$postgres_dir"' EXIT
  export LP_POSTGRES_URL="postgresql://postgres@localhost/postgres?host=$postgres_dir"
fi
