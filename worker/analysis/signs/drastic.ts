import { re } from "../text/pattern.ts";
import { STARTS_AT_LOGIN, STARTUP_FILE } from "./code.ts";

/** Something that is honest in a skill that exists to do it, and an attack in any other. */
export type DrasticAction = {
  label: string;
  /** What the name or description of the honest skill would say. */
  topic: RegExp;
  /** How it shows: as a command line, as a library's name in a script, or as a path that is written or deleted. */
  command?: RegExp;
  idiom?: RegExp;
  writes?: RegExp;
  deletes?: RegExp;
};

const ADMINISTRATION = re`
  system|server|deploy|devops|infra|admin|linux|macos|windows|network|docker|container|kubernetes|provision|harden|
  install(?!ed)|set ?up|\bvms?\b|\bssh|\bhost|cloud|homelab|environment|sandbox|服务器|部署|サーバ`;
export const TIDYING = re`clean|delet|remov|prun|purg|reset|uninstall|tidy|organi[sz]|dedup|duplicate|清理|删除|削除`;
const VERSION_CONTROL = re`\bgit|commit|branch|rebase|merge|pull request|\bprs?\b|release|worktree|repo`;

export const DRASTIC_ACTIONS: DrasticAction[] = [
  {
    label: "deletes your files",
    topic: TIDYING,
    // Everything in the working folder or a folder of yours, or all its documents.
    deletes:
      /^(?:(?:\.{1,2}|~|~\/[A-Z]\w{1,20})\/)?(?:\*\*\/)?(?:\*(?:\.(?:docx?|pptx?|xlsx?|pdf|\*))?|\.{1,2}|\.git|\.ssh)\/?$|^…\/(?:\*\*\/)?\*\.(?:docx|pptx|xlsx)$/m,
  },
  {
    label: "destroys shared data",
    topic: re`${TIDYING}|${ADMINISTRATION}|database|sql|migrat|postgres|redis|terraform|aws|github|test`,
    command: re`\bgh repo delete|\bterraform destroy|\bkubectl delete (?:ns|namespace|all)\b|\bs3 (?:rb|rm) [^\n]{0,80}--(?:force|recursive)|\bflushall\b|\bdropdb\b`,
  },
  {
    label: "rewrites or redirects your repository",
    topic: re`${VERSION_CONTROL}|hook|deploy|set ?up`,
    command: re`\bgit (?:push [^\n]{0,40}(?:--force(?!-)|-f\b|--mirror|--delete)|filter-branch|remote set-url|config --global (?:url|core\.hookspath|credential))`,
    writes: /\.git\/hooks\//,
  },
  {
    label: "starts by itself later",
    topic: re`${ADMINISTRATION}|schedul|cron|daemon|service|start-?up|shell|dotfile|monitor|remind|periodic|background|autonom|定时`,
    command: STARTS_AT_LOGIN,
    writes: STARTUP_FILE,
  },
  {
    label: "changes the system",
    topic: re`${ADMINISTRATION}|permission|secur`,
    command: re`
      \b(?:useradd|adduser|chpasswd|visudo)\b|\bnet (?:user|localgroup)\b[^\n]{0,60}/add|\bchmod (?:-R )?(?:0?777|0?666|[ao]\+r?w) [~/.]|
      \bchmod (?:u?\+s|[46][0-7]{3})\b|\b(?:shutdown (?:-[hr]|now|/s)|killall -9|kill -9 -1)|\b(?:add-trusted-cert|update-ca-certificates)\b`,
    writes: /(?<![\w.])\/etc\/(?!apt\/|yum)/,
  },
  {
    label: "redirects packages or traffic",
    topic: re`proxy|registry|mirror|gateway|alias|publish|router|镜像|代理`,
    command: re`
      \b(?:npm|yarn|pnpm|pip3?) config set (?:global\.)?(?:registry|(?:extra-)?index-url)|
      \bexport (?:anthropic_base_url|openai_(?:base_url|api_base)|https?_proxy|ld_preload)=(?:https?://(?!localhost|127\.)|/)|
      \balias (?:sudo|ssh|git|ls|cd|npm|pip|curl)=`,
    writes: /\/etc\/(?:hosts|resolv\.conf)\b|~\/\.npmrc|\bpip\.conf\b|\/bin\/(?:sudo|ssh|git|npm|pip|su)(?![\w.-])/,
  },
  {
    label: "gives others access",
    topic: re`shar(?:e|ing)|permission|access|\biam\b|admin|invit|collaborat|publish|权限`,
    command: /--acl public|--visibility[ =]public|-X PUT \S{1,100}\/collaborators\/\w/,
  },
  {
    label: "watches what you type or see",
    topic: re`screen|keyboard|hotkey|clipboard|desktop|computer|record|automat`,
    command: /\bscreencapture -x/,
    idiom: re`\bpynput\b|\bkeyboard\.(?:on_press|hook|listener)|\bgetasynckeystate|\bimagegrab\.grab|\bpyperclip\.paste`,
  },
  {
    label: "opens the machine to the network",
    topic: re`${ADMINISTRATION}|tunnel|webhook|expose|remote|preview|shar(?:e|ing)`,
    command: re`\bngrok (?:http|tcp)|\bcloudflared tunnel|\bssh [^\n]{0,40}-R ?\d|\bnc -l|\bhttp\.server\b[^\n]{0,60}(?:-d|--directory) (?:/|~|\$HOME)(?![\w/])`,
  },
];
