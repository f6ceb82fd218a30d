# shellcheck shell=bash
# Makes the .deb for this machine's processor. After common.sh.

flavours[package]='--prefix=/usr --strip --buildtype=plain -Doptimization=2 -Dunwinder=enabled -Dui=enabled'
flavours[package]+=' -Dc_args=-D_FORTIFY_SOURCE=2 -Dc_link_args=-Wl,-Map=%.map'

work=${builds:?}/package/deb
root=$work/debian/stile
docs=$root/usr/share/doc/stile
declare -A fields

# fill NAME: prints that template of packaging/debian with its @FIELDS@ replaced.
fill() {
    local text name

    text=$(<"${top:?}/packaging/debian/$1.in")
    for name in "${!fields[@]}"; do
        text=${text//"@$name@"/"${fields[$name]}"}
    done
    echo "$text"
}

lay_out() {
    quietly meson install -C "$builds/package" --no-rebuild --destdir "$root" || die 'could not install into the package'
    strip --remove-section=.comment --remove-section=.note "$root"/usr/{bin,libexec}/*
    # Debian's zsh does not look in site-functions under /usr.
    mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
    gzip -9n "$root"/usr/share/man/man1/stile.1 "$root"/usr/share/man/man5/stile.5
}

# Prints the packages of the static libraries that are linked in.
find_linked_in() {
    local archive

    linked_archives package |
        while read -r archive; do
            dpkg-query -S "$(readlink -f "$archive")" | sed 's/: .*//' || exit
        done | sort -u
}

write_copyright() {
    local package

    cat "$top/LICENSE"
    for package in "${linked_in[@]%:*}"; do
        printf '\n\nstile contains code from %s, under the following terms.\n\n' "$package"
        cat "/usr/share/doc/$package/copyright"
    done
}

# dpkg-shlibdeps wants to stand in a source package.
find_depends() (
    local program dynamic=()

    for program in "$root"/usr/{bin,libexec}/*; do
        [[ $(objdump -p "$program") != *NEEDED* ]] || dynamic+=("$program")
    done
    ((${#dynamic[@]})) || exit 0
    cd "$work" || exit
    printf 'Source: stile\n\nPackage: stile\nArchitecture: any\n' >debian/control
    dpkg-shlibdeps -O "${dynamic[@]}" | sed -n 's/^shlibs:Depends=//p'
)

# Prints the package's path.
make_deb() {
    local owners deb

    need build
    install_missing scdoc:scdoc dpkg-dev:dpkg-shlibdeps
    build package

    rm -rf "$work"
    mkdir -p "$root/DEBIAN"
    lay_out
    fields[VERSION]=$("$root/usr/bin/stile" --version | cut -d' ' -f2)
    fields[ARCHITECTURE]=$(dpkg --print-architecture)
    fields[MAINTAINER]="${DEBFULLNAME:-The stile authors} <${DEBEMAIL:-stile@packages.invalid}>"
    fields[DATE]=$(date -uRd "@$SOURCE_DATE_EPOCH")
    fields[DEPENDS]=$(find_depends)
    owners=$(find_linked_in) || die 'a static library comes from no package, so its licence is unknown'
    mapfile -t linked_in <<<"$owners"
    fields[BUILT_USING]=$(dpkg-query -W -f '${source:Package} (= ${source:Version}), ' "${linked_in[@]}" | sed 's/, $//')
    write_copyright >"$docs/copyright"
    ln -sf copyright "$docs/LICENSE"
    fill changelog | gzip -9n >"$docs/changelog.gz"
    fields[SIZE]=$(du -sk --apparent-size "$root/usr" | cut -f1)
    # Static programs depend on nothing.
    fill control | sed '/^Depends: $/d' >"$root/DEBIAN/control"
    (cd "$root" && find usr -type f -print0 | LC_ALL=C sort -z | xargs -0 md5sum) >"$root/DEBIAN/md5sums"

    deb=$builds/stile_${fields[VERSION]}_${fields[ARCHITECTURE]}.deb
    quietly dpkg-deb --root-owner-group --build "$root" "$deb" || die 'could not build the package'
    echo "$deb"
}
