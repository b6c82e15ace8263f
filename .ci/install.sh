# Installers shared by the scripts in needs/. Each does nothing when its work is already done.

LP_TOOLS=${LP_TOOLS:-$HOME/.cache/lp-tools}
mkdir -p "$LP_TOOLS"
shopt -s nullglob

pnpm() { npx -y pnpm@10.34.9 "$@"; }

as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }

# debian PACKAGE...
debian() {
  dpkg -s "$@" >/dev/null 2>&1 && return
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
}

# conda_forge NAME PACKAGE...: an environment in $LP_TOOLS/NAME.
conda_forge() {
  local prefix=$LP_TOOLS/$1
  shift
  [ "$(cat "$prefix/.packages" 2>/dev/null)" = "$*" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "Installing $* needs micromamba on the PATH." >&2
    return 1
  fi
  micromamba create -y -q -p "$prefix" --override-channels -c conda-forge "$@"
  echo "$*" >"$prefix/.packages"
}
