# shellcheck shell=bash
# Packs the static programs, as a tarball for one processor or as the npm package for both.
# shellcheck source=scripts/lib/static.sh
. "$(dirname "${BASH_SOURCE[0]}")/static.sh"

# Node.js's names. The launcher, the client and supervisor/setup/installation.c know this layout too.
declare -A npm_platforms=([amd64]=linux-x64 [arm64]=linux-arm64)

# Prints the version that was built for ARCH.
built_version() {
    meson introspect --projectinfo "$builds/static-$1" | "$python" -c 'import json; print(json.loads(input())["version"])'
}

# pack FOLDER ARCHIVE: the same files give the same bytes.
pack() {
    tar -c -C "${1%/*}" --sort=name --owner=0 --group=0 --numeric-owner --mode=a+rX,go-w --mtime="@$SOURCE_DATE_EPOCH" \
        "${1##*/}" | gzip -9n >"$2.new"
    mv "$2.new" "$2"
}

# make_tarball ARCH: prints its path.
make_tarball() {
    local name

    build_static "$1"
    name=stile-$(built_version "$1")-linux-${processors[$1]}
    rm -rf "${static:?}/$name"
    cp -r "$static/$1/tree" "$static/$name"
    pack "$static/$name" "$builds/$name.tar.gz"
    rm -r "${static:?}/$name"
    echo "$builds/$name.tar.gz"
}

# Prints its path. It takes no npm, whose packages are plain tarballs.
make_npm_package() {
    local package=$static/package version arch

    rm -rf "$package"
    mkdir -p "$package"
    (cd "$top/packaging/npm" && tar -c --exclude=launcher.sh .) | tar -x --no-same-owner -C "$package"
    install -D "$top/packaging/npm/launcher.sh" "$package/bin/stile"
    cp "$top/LICENSE" "$package"
    for arch in "${!npm_platforms[@]}"; do
        build_static "$arch"
        mkdir -p "$package/native/${npm_platforms[$arch]}"
        cp -r "$static/$arch"/tree/{bin,libexec} "$package/native/${npm_platforms[$arch]}"
        cp -r "$static/$arch/tree/share" "$package"
    done
    version=$(built_version amd64)
    sed -i "/^  \"name\": /a\\  \"version\": \"$version\"," "$package/package.json"
    pack "$package" "$builds/stile-sandbox-$version.tgz"
    rm -r "$package"
    echo "$builds/stile-sandbox-$version.tgz"
}
