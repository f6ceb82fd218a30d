/* Commands that format, repartition or overwrite disks and volumes. */
#include "policy/risk/rules.h"

#define DISKS \
    "/dev/sd* /dev/hd* /dev/vd* /dev/xvd* /dev/nvme* /dev/mmcblk* /dev/disk* /dev/rdisk* /dev/md* /dev/mapper/*"
#define TO_A_DISK "* ** /dev/sd*|/dev/hd*|/dev/vd*|/dev/xvd*|/dev/nvme*|/dev/mmcblk*|/dev/disk*|/dev/mapper/*"
#define NO_DISKS                                                                                                 \
    "of=/dev/null of=/dev/zero of=/dev/full of=/dev/std* of=/dev/tty* of=/dev/fd/* of=/dev/pts/* of=/dev/shm/* " \
    "of=/dev/*random"

/* Builds format and partition image files all the time. */
#define IMAGES "*.img *.raw *.iso *.bin *.image *.ext? *.qcow2"

#define FORMATS "formats a disk"
#define PARTITIONS "changes the partitions of a disk"
#define VOLUMES "destroys a volume or its snapshots"

static const struct tool tools[] = {
    { "dd gdd dcfldd dc3dd", RULES({ .when = "of=/dev/*", .unless = NO_DISKS }) },
    { "tee", RULES({ .when = DISKS }) },
    { "cp ddrescue", RULES({ TO_A_DISK }) },
    { "mke2fs mkfs.ext?",
      { "-L -t -T -b -d -E -O -U -m -i -I -N" },
      "-n",
      RULES({ .operands = 1, .unless = IMAGES, .reason = FORMATS }) },
    { "mkfs.xfs", { "-L -b -d -i -l -m -n" }, "-N", RULES({ .operands = 1, .unless = IMAGES, .reason = FORMATS }) },
    { "mkfs mkfs.* mkswap mkdosfs mkntfs mkexfatfs newfs newfs_*",
      RULES({ .operands = 1, .unless = IMAGES, .reason = FORMATS }) },
    { "wipefs",
      { "-o --offset -t --types -O --output", .style = ABBREVIATES },
      "-n --no-act",
      RULES({ .when = "-a --all -o --offset", .reason = "erases the signatures of file systems" }) },
    { "fdisk gdisk cfdisk cgdisk", .harmless = "-l --list -x --list-details -s --getsz",
      RULES({ .operands = 1, .unless = IMAGES, .reason = PARTITIONS }) },
    { "sfdisk",
      .harmless =
          "-l --list -d --dump -J --json -s --show-size -g --show-geometry -F --list-free -V --verify -n --no-act",
      RULES({ .operands = 1, .unless = IMAGES, .reason = PARTITIONS }) },
    { "sgdisk",
      { "-b --backup -i --info -n --new -d --delete -t --typecode -c -l -R" },
      "-P --pretend",
      RULES({ .when = "-z --zap -Z --zap-all -o --clear -d --delete -n --new -N --largest-new -t --typecode -l "
                      "--load-backup -R --replicate -g --mbrtogpt -m --gpttombr -G --randomize-guids",
              .unless = IMAGES,
              .reason = PARTITIONS }) },
    { "parted",
      { "-a --align" },
      "-l --list",
      RULES({ .when = "mklabel* mktable* mkpart* rm rm?* resizepart* resize mkfs set toggle",
              .unless = IMAGES,
              .reason = PARTITIONS }) },
    { "blkdiscard nwipe", RULES({ .operands = 1 }) },
    { "badblocks", RULES({ .when = "-w" }) },
    { "hdparm", RULES({ .when = "--security-erase --security-erase-enhanced --trim-sector-ranges --write-sector" }) },
    { "nvme", RULES({ "format|sanitize|delete-ns|write|write-zeroes" }) },
    { "cryptsetup",
      { "--type -c --cipher -d --key-file -h --hash", .style = OPEN_ENDED },
      RULES({ "luksFormat|erase|luksErase|luksKillSlot|luksRemoveKey|luksHeaderRestore|reencrypt",
              .reason = "destroys the keys of an encrypted disk" }) },
    { "lvremove vgremove pvremove pvcreate lvreduce", .harmless = "-t --test", RULES({ ALWAYS, .reason = VOLUMES }) },
    { "lvresize",
      { "-L --size -l --extents" },
      "-t --test",
      RULES({ .when = "-L=-* --size=-* -l=-*", .reason = VOLUMES }) },
    { "lvm", .wraps = { PASSES_WITHIN, .only = "lv* vg* pv*" } },
    { "dmsetup", RULES({ "remove|remove_all|wipe_table", .reason = VOLUMES }) },
    { "zfs", .harmless = "-n", RULES({ "destroy|rollback", .reason = VOLUMES }) },
    { "zpool", .harmless = "-n", RULES({ "destroy|labelclear|create|remove", .reason = VOLUMES }) },
    { "mdadm", RULES({ .when = "--zero-superblock -C --create -S --stop -r --remove --fail", .reason = VOLUMES }) },
    { "btrfs", RULES({ "sub* del*, dev* del*|remove", .reason = VOLUMES }) },
    { "diskutil",
      { .style = CASELESS },
      RULES({ "erase*|zeroDisk|randomDisk|secureErase|partitionDisk|reformat, apfs delete*|erase*" }) },
    { 0 },
};

const struct family disk_family = { RISK_DISK, "overwrites a disk", tools };
