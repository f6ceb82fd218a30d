# shellcheck shell=bash
# Builds all three programs statically for one processor, and gathers the licences of what is in them.
# ARCH is Debian's name for the processor. Even the machine's own is built as a cross build, so that both are alike.
# shellcheck source=scripts/lib/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"
# shellcheck source=scripts/lib/private_apt.sh
. "$(dirname "${BASH_SOURCE[0]}")/private_apt.sh"

declare -A processors=([amd64]=x86_64 [arm64]=aarch64)
static=$builds/static
static_libraries=(libc6-dev libjansson-dev libmd-dev)

# Options of `configure` for the libraries that are built from the distribution's sources. Its own libmicrohttpd needs
# GnuTLS and so p11-kit, which has no static library. Its libunwind cannot go into a position-independent program.
declare -A rebuilt_libraries=(
    [libmicrohttpd]='--disable-https --disable-bauth --disable-dauth --disable-postprocessor --disable-httpupgrade
                     --disable-doc --disable-examples --disable-curl'
    [libunwind]='--disable-minidebuginfo --disable-zlibdebuginfo --disable-coredump --disable-ptrace --disable-setjmp
                 --disable-cxx-exceptions --disable-tests --disable-documentation'
)

need_compiler() {
    local triplet=${processors[$1]}-linux-gnu

    install_missing make:make scdoc:scdoc dpkg-dev:dpkg-source
    [[ $1 == "$(dpkg --print-architecture)" ]] ||
        install_missing "gcc-${triplet/_/-}:$triplet-gcc" "libc6-dev-$1-cross" "qemu-user:qemu-${processors[$1]}"
}

# Prints the name and version of the libraries' packages, and of all that those need, as apt has them today.
list_libraries() {
    local rebuilt=("${!rebuilt_libraries[@]}")

    private_apt "$1" apt-get install --simulate --no-install-recommends "${static_libraries[@]}" |
        awk '$1 == "Inst" { print $2, substr($3, 2) }' | sort &&
        private_apt "$1" apt-cache show --no-all-versions "${rebuilt[@]/%/-dev}" | grep '^Version:' | sort
}

# unpack_libraries ARCH ROOT: ROOT/owners gets a line for each static library: its path, package, source and version.
unpack_libraries() {
    local wanted package owner

    fetch_lists "$1"
    wanted=$(list_libraries "$1") || die "apt has no libraries for $1"
    [[ ! -f $2/versions || $(<"$2/versions") != "$wanted" ]] || return 0
    say "unpacking the libraries for $1 in $2"
    rm -rf "$2" "$builds/static-$1" "$systems/apt-$1"/archives/*.deb
    quietly private_apt "$1" apt-get install -y --download-only --no-install-recommends "${static_libraries[@]}" ||
        die "could not download the libraries for $1"
    mkdir -p "$2/usr/lib" "$2/usr/lib64"
    ln -s usr/lib usr/lib64 "$2"
    for package in "$systems/apt-$1"/archives/*.deb; do
        # shellcheck disable=SC2016
        owner=$(dpkg-deb --show --showformat '${Package} ${source:Package} ${source:Version}' "$package")
        dpkg-deb --fsys-tarfile "$package" | tar -xv --keep-directory-symlink -C "$2" |
            sed -n "s|^\.\(.*\.a\)$|\1 $owner|p" >>"$2/owners"
        rm "$package"
    done
    keep_links_inside "$2"
    echo "$wanted" >"$2/versions"
}

# rebuild_library ARCH ROOT NAME
rebuild_library() (
    local triplet=${processors[$1]}-linux-gnu folder=$2/source-$3 options version

    ! grep -qF " $3 $3 " "$2/owners" || return 0
    say "building $3 for $1"
    fetch_source "$3" "$folder" || die "could not download the source of $3"
    cd "$folder" || exit
    read -ra options <<<"${rebuilt_libraries[$3]//$'\n'/ }"
    quietly ./configure --host="$triplet" --prefix=/usr --libdir="/usr/lib/$triplet" --disable-shared --with-pic \
        --disable-dependency-tracking "${options[@]}" "CC=$triplet-gcc --sysroot=$2 -B$2/usr/lib/$triplet" \
        'CFLAGS=-O2 -fstack-protector-strong -D_FORTIFY_SOURCE=2' || die "could not configure $3 for $1"
    quietly make -j "$(nproc)" install "DESTDIR=$2" || die "could not build $3 for $1"
    install -D -m 644 -t "$2/usr/share/doc/$3" debian/copyright
    version=$(dpkg-parsechangelog -S Version)
    find "$2/usr/lib" -name "$3*.a" -printf "/usr/lib/%P $3 $3 $version\n" >>"$2/owners"
    rm -rf "$folder"
)

write_cross_file() {
    local wrapper="['qemu-${processors[$1]}', '-L', root]"

    [[ $1 != "$(dpkg --print-architecture)" ]] || wrapper="['env']"
    cat <<END
[constants]
root = '$2'
processor = '${processors[$1]}'
wrapper = $wrapper
$(<"$top/packaging/static.ini")
END
}

# write_licences ARCH ROOT FOLDER: those of the static libraries that are linked in.
write_licences() {
    local archive place package source version name

    mkdir -p "$3"
    linked_archives "static-$1" | xargs readlink -f | while read -r archive; do
        if [[ $archive == "$2"/* ]]; then
            place=$2
            read -r _ package source version < <(grep -F "${archive#"$2"} " "$2/owners")
        else
            place=''
            package=$(dpkg-query -S "$archive" | sed 's/: .*//')
            read -r source version < <(dpkg-query -W -f '${source:Package} ${source:Version}\n' "$package")
        fi || die "$archive comes from no package, so its licence is unknown"
        cp "$place/usr/share/doc/${package%:*}/copyright" "$3/$source.txt"
        echo "$source $version"
    done | sort -u >"$3/versions-$1"
    # Debian's files only point to the common licences, which other systems lack.
    grep -oh '/usr/share/common-licenses/[A-Za-z0-9.-]*[A-Za-z0-9]' "$3"/*.txt | sort -u | while read -r name; do
        [[ ! -f $name ]] || install -D -m 644 -t "$3/common-licenses" "$name"
    done
}

# build_static ARCH: leaves bin/, libexec/ and share/ in $static/ARCH/tree.
build_static() {
    local root=$static/$1/root tree=$static/$1/tree library program

    need_compiler "$1"
    mkdir -p "$static/$1"
    unpack_libraries "$1" "$root"
    for library in "${!rebuilt_libraries[@]}"; do
        rebuild_library "$1" "$root" "$library"
    done
    write_cross_file "$1" "$root" >"$static/$1/cross.ini.new"
    cmp -s "$static/$1"/cross.ini{.new,} || rm -rf "$builds/static-$1"
    cmp -s "$static/$1"/cross.ini{.new,} || cp "$static/$1"/cross.ini{.new,}
    flavours[static-$1]="--cross-file=$static/$1/cross.ini --prefix=/usr/local --libexecdir=libexec"
    build "static-$1"

    rm -rf "$tree" "$tree.new"
    quietly meson install -C "$builds/static-$1" --no-rebuild --destdir "$tree.new" || die "could not install for $1"
    mv "$tree.new/usr/local" "$tree"
    rm -r "$tree.new"
    for program in "$tree"/{bin/stile,libexec/stile-unwind,libexec/stile-ui}; do
        "${processors[$1]}-linux-gnu-strip" --remove-section=.comment "$program"
        [[ $(readelf --program-headers --dynamic "$program") != *@(INTERP|NEEDED)* ]] || die "$program is not static"
    done
    write_licences "$1" "$root" "$tree/share/doc/stile/licences"
}
