// The commonest of stile's own sentences, which come in English, in Chinese. Any other is shown as it comes.

/** `{why}` is itself looked up. @type {[string, string][]} */
const SENTENCES = [
  [
    'it is read-only in the sandbox, outside the project and the other writable folders',
    '它在沙箱中是只读的：不在项目或其他可写目录内',
  ],
  [
    'it is read-only in the sandbox, which has no project when started in or above the home folder',
    '它在沙箱中是只读的：在主目录或其上级目录启动时没有项目',
  ],
  ['it leads to {path}, which is hidden in the sandbox ({why})', '它指向 {path}，该路径在沙箱中是隐藏的（{why}）'],
  ['it leads to {path}, which is read-only in the sandbox ({why})', '它指向 {path}，该路径在沙箱中是只读的（{why}）'],
  [
    'the hooks and the configuration of {path} are read-only in the sandbox (they decide what git runs)',
    '{path} 的钩子和配置在沙箱中是只读的（它们决定 git 运行什么）',
  ],
  ['{path} is hidden in the sandbox ({why})', '{path} 在沙箱中是隐藏的（{why}）'],
  ['{path} is read-only in the sandbox ({why})', '{path} 在沙箱中是只读的（{why}）'],
  ['{path} is writable ({why})', '{path} 可写（{why}）'],
  ['the project', '项目'],
  ['the git directory', 'git 目录'],
  ['caches', '缓存'],
  ['temporary files', '临时文件'],
  ['{host} is denied in the sandbox ({why})', '{host} 在沙箱中被禁止访问（{why}）'],
  ['the sandbox reaches only the hosts that are allowed', '沙箱只能访问允许的主机'],
  ['the sandbox allows this host only on other ports', '沙箱只允许访问该主机的其他端口'],
  ['the sandbox asks about each new host, and {why}', '沙箱会询问每个新主机，而{why}'],
  ['there was nobody to ask', '当时无人可询问'],
  ['the user said no', '用户拒绝了'],
  ['no answer came in time', '审批已超时'],
  [
    'it is the port of stile ui, which no sandboxed command may reach',
    '这是 stile ui 的端口，沙箱内的命令一律不能访问',
  ],
  ['it is neither allowlisted nor high-risk', '它不在白名单中，也不是高风险命令'],
  ['{name} is not found', '找不到 {name}'],
  ['"{key}" takes a number of seconds from 0 to {most}', '请输入 0 到 {most} 之间的秒数'],
  ['"{key}" takes a number from 0 to {most}', '请输入 0 到 {most} 之间的数字'],
  ['"{key}" cannot take "{value}": {why}', '不能使用“{value}”：{why}'],
  [
    'a rule has no spaces or control characters; give each host its own',
    '规则中不能有空格或控制字符，每个主机请单独添加',
  ],
  ['will not allowlist {value}: {why}', '不能将 {value} 加入白名单：{why}'],
  [
    'start the path with / or ~/; for that name in each project, with $WORKSPACE_FOLDER/',
    '路径请以 / 或 ~/ 开头；若指每个项目中的同名路径，请以 $WORKSPACE_FOLDER/ 开头',
  ],
];

const PATTERNS = SENTENCES.map(([english, chinese]) => {
  const source = english.replace(/[.$()]/g, '\\$&').replace(/\{(\w+)\}/g, '(?<$1>.+?)');
  return { pattern: new RegExp(`^${source}$`, 's'), chinese };
});

/** A pattern with several gaps is slow on a long text. */
const LONGEST = 600;

/**
 * @param {string} text
 * @returns {string}
 */
export function inChinese(text) {
  for (const { pattern, chinese } of text.length > LONGEST ? [] : PATTERNS) {
    const match = pattern.exec(text);
    if (!match) continue;
    const { why = '', ...others } = match.groups ?? {};
    return chinese.replace(/\{(\w+)\}/g, (_, name) => (name === 'why' ? inChinese(why) : (others[name] ?? '')));
  }
  return text;
}
