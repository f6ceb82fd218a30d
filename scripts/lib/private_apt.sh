# shellcheck shell=bash
# Downloads the distribution's packages for any processor, without root and without installing them. After common.sh.

systems=${builds:?}/systems

# private_apt ARCH PROGRAM ARG...: apt with the machine's sources, as if nothing were installed.
private_apt() {
    local state=$systems/apt-$1

    "$2" -q -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state" \
        -o "APT::Architecture=$1" -o "APT::Architectures=$1" -o "APT::Sandbox::User=$(id -un)" "${@:3}"
}

# fetch_lists ARCH
fetch_lists() {
    mkdir -p "$systems/apt-$1"/{lists,archives}/partial
    touch "$systems/apt-$1/status"
    quietly private_apt "$1" apt-get update || say 'the package lists could not all be updated; trying those at hand'
}

# keep_links_inside ROOT: the cross linker would follow an absolute link out of the root.
keep_links_inside() {
    find "$1/usr/lib" -lname '/*' -name '*.so' -execdir sh -c 'ln -sfr "$1$(readlink "$2")" "$2"' - "$1" {} \;
}

# fetch_source PACKAGE FOLDER: unpacks the source package there, with the distribution's patches.
fetch_source() (
    local parts=$systems/apt-source/sources file arch from_sources

    arch=$(dpkg --print-architecture)
    rm -rf "$parts" "$2" "$2.new"
    mkdir -p "$parts" "$systems"/apt-source/lists/partial "$2.new" || exit
    # Few machines list sources, but they lie where the binary packages do.
    for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
        [[ ! -f $file ]] || sed -E '/^deb-src/d; s/^deb\b/deb-src/; s/^Types:.*/Types: deb-src/' "$file" >"$parts/${file##*/}"
    done
    from_sources=(-o "APT::Architecture=$arch" -o "APT::Architectures=$arch"
        -o Dir::Etc::SourceList=/dev/null -o "Dir::Etc::SourceParts=$parts")
    touch "$systems/apt-source/status"
    quietly private_apt source apt-get "${from_sources[@]}" update || say 'the lists of sources could not all be updated'
    cd "$2.new" || exit
    quietly private_apt source apt-get "${from_sources[@]}" source --download-only "$1" || exit
    quietly dpkg-source --extract ./*.dsc unpacked || exit
    mv unpacked "$2"
    rm -rf "$2.new"
)
