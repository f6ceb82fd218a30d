#include "supervisor/ask/prompt_words.h"

#include "base/cleanup.h"
#include "base/text.h"

/* A row with no English stands in for text that the question itself has in English. */
static const char *const rows[][3] = {
    { "title.risk", "a high-risk command is about to start", "即将执行高风险命令" },
    { "title.write", "a command wants to change something read-only", "命令想要修改只读内容" },
    { "title.bulk-delete", "a command is deleting many files", "命令正在大量删除文件" },
    { "title.cannot-undo", "a command is about to destroy what undo cannot keep", "命令即将破坏无法撤销的内容" },
    { "title.retry", "the command failed; run it again?", "命令执行失败，是否重试？" },
    { "title.outside", "run this command outside the sandbox?", "是否在沙箱外运行此命令？" },
    { "title.git", "let git change this repository?", "是否允许 git 修改此仓库？" },
    { "title.host", "let the command reach this host?", "是否允许命令访问此主机？" },

    { "label.argv", "command   ", "命令      " },
    { "label.cwd", "in        ", "目录      " },
    { "label.agent", "agent     ", "智能体    " },
    { "label.task", "task      ", "任务      " },
    { "label.chain", "via       ", "调用链    " },
    { "label.reason", "why       ", "原因      " },
    { "label.path", "path      ", "路径      " },
    { "label.host", "host      ", "主机      " },
    { "label.port", "port      ", "端口      " },
    { "label.targets", "target    ", "目标      " },
    { "label.denials", "refused   ", "被拒绝    " },
    { "label.diff", "change    ", "更改      " },
    { "label.diff-goes-on", "          ", "          " },
    { "label.grant", "grant     ", "授权范围  " },
    { "label.prefix", "allowlist ", "白名单    " },
    { "label.project", "always in ", "始终允许  " },
    { "label.warning", "note      ", "注意      " },
    { "label.stack", "stack     ", "调用栈    " },

    { "prefix", "(given as the command, it will run outside the sandbox)", "（直接作为命令给出时，将在沙箱外运行）" },
    { "always", "(these very words, in this folder, will run inside and unasked)",
      "（在此目录中，完全相同的命令将不经询问在沙箱内运行）" },
    { "always-git", "(each time, this command may also change the repository)", "（此命令每次运行时也可以修改仓库）" },
    { "files", "files", "个文件" },
    { "file", "file", "个文件" },
    { "more", "more than ", "超过 " },
    { "absent", "does not exist", "不存在" },
    { "unanswered", "not answered", "未回答" },

    { "choice.skip", "skip", "跳过" },
    { "choice.run", "run once", "运行一次" },
    { "choice.allowlist", "allowlist", "加入白名单" },
    { "choice.deny", "deny", "拒绝" },
    { "choice.once", "once", "仅此一次" },
    { "choice.this-run", "this run", "本次运行" },
    { "choice.this-task", "this task", "本次任务" },
    { "choice.always", "always", "始终允许" },
    { "choice.always-here", "always in this project", "在此项目中始终允许" },
    { "choice.stop", "stop", "停止" },
    { "choice.continue", "continue", "继续" },
    { "choice.no", "no", "否" },
    { "choice.grant", "grant and rerun", "授权并重试" },
    { "choice.outside", "run outside", "在沙箱外运行" },

    { "reason.removal", NULL, "它会递归或批量删除文件" },
    { "reason.git", NULL, "它会丢弃未保存的工作或改写仓库历史" },
    { "reason.disk", NULL, "它会改写磁盘或分区" },
    { "reason.permissions", NULL, "它会递归修改权限或属主" },
    { "reason.system", NULL, "它会影响电源、服务或系统设置" },
    { "reason.processes", NULL, "它会按名称结束进程或结束全部进程" },
    { "reason.container", NULL, "它会删除容器、卷或集群资源" },
    { "reason.database", NULL, "它会删除数据库中的数据" },
    { "reason.cloud", NULL, "它会删除云端资源" },
    { "reason.publish", NULL, "它会对外发布，且难以撤回" },
    { "reason.user", NULL, "它符合你在 risk.ask 中设置的规则" },
    { "reason.write", NULL, "该路径在沙箱中是只读的" },
    { "reason.bulk-delete", NULL, "已删除 200 个本次运行之前就存在的文件" },
    { "reason.cannot-undo", NULL, "无法保留该文件的旧内容（文件过大或空间不足），此更改无法撤销" },
    { "reason.retry", NULL, "命令在沙箱中以非零状态结束" },
    { "reason.repository", NULL, "git 目录在沙箱中是只读的；无论如何回答，钩子和会运行程序的配置都保持只读" },
    { "reason.host", NULL, "还没有规则允许访问该主机；一旦允许，对它的所有端口都有效" },
    { "reason.outside", NULL, "在沙箱外，它可以修改你能修改的任何内容" },

    { "caution.rerun", "the whole command runs again, the steps that succeeded too; outside, nothing is checked",
      "整条命令会重新执行，包括已经成功的步骤；在沙箱外不做任何检查" },
    { "caution.home", "IT REACHES YOUR WHOLE HOME FOLDER; look for a mistyped path or an empty variable",
      "它会波及你的整个主目录；请检查路径是否写错或变量是否为空" },
    { "caution.writable-root", "it removes the whole project or another whole writable folder",
      "它会删除整个项目或其他整个可写目录" },
    { "caution.git", "running it also lets this command change the repository", "运行它也会允许此命令修改仓库" },
    { "caution.unseen", "the change cannot be shown beforehand; once lets this command change all of the grant",
      "无法预先显示更改内容；“仅此一次”允许此命令修改整个授权范围" },
    { "caution.named",
      "git may run what this names outside the sandbox, and this run can write such a script or folder",
      "git 可能在沙箱外运行此处指定的内容，而本次运行可以写入该脚本或目录" },
    { "caution.long-diff", "THE CHANGE IS LONGER than what is shown", "更改内容比所显示的更长" },
    { "caution.input", "input that was already read cannot be replayed", "已经读取的输入无法重放" },
    { "caution.risky", "it holds a high-risk command, and outside nothing asks",
      "其中含有高风险命令，在沙箱外不会再询问" },
};

const char *prompt_words(const char *group, const char *name, bool chinese)
{
    for (size_t i = 0; i < COUNT(rows); i++) {
        const char *rest = after_prefix(rows[i][0], group);

        if (rest && text_equal(rest, name))
            return rows[i][1 + chinese];
    }
    return NULL;
}
