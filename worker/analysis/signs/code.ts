import { re } from "../text/pattern.ts";

/** What code looks like when it does a thing: for command lines, launch settings and languages that are not parsed. */

const DOWNLOADER = re`\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod)\b`;
const INTERPRETER = re`
  (?:sudo (?:-\w{1,3} ){0,3})?(?:env )?(?:\w{1,30}=\S{0,60} ){0,3}(?:/(?:usr/)?bin/)?
  (?:(?:ba|z|da|k)?sh|iex|invoke-expression|pwsh|powershell|osascript|
    (?:python[\d.]{0,4}|node|perl|ruby|php)(?! {1,3}(?:-[mcenp]|[\w./"$-]{1,80}\.\w{2,3}\b)))(?![\w.-])`;
const PIPED_TO_INTERPRETER = re`\|\s{0,8}${INTERPRETER}`;

const FETCH_CALL = re`
  \b(?:urlopen|urlretrieve|(?:requests|httpx|axios|https?)\.get|fetch|downloadstring|downloadfile|file_get_contents(?=\(["']http))\s?\(`;
export const FETCHES = re`${DOWNLOADER}|${FETCH_CALL}`;
export const EVALUATES = re`(?<![\w.])(?:eval|exec|(?:new )?function(?=\((?!\))\w{1,30}\.))\s?\(|\bnew Function\(|\bvm\.runIn\w{1,20}\(`;
export const STARTS_PROGRAM = re`
  \b(?:os\.(?:system|popen|exec\w{1,3}|startfile)|subprocess\.\w{1,14}|exec(?:file)?sync|spawn(?:sync)?|
    child_process\W{0,3}\.exec)\s?\(|\bstart-process\b`;

/** Code that is fetched and run in one command. */
export const FETCH_AND_RUN = re`
  ${DOWNLOADER}(?:[^\n|]|\\\r?\n){1,300}(?:\|[^\n|]{1,60}){0,2}${PIPED_TO_INTERPRETER}|
  (?:\b(?:(?:ba|z)?sh|source|eval|python3?|node|ruby|perl)|(?<!\S)\.) {1,3}(?:-\w{1,6} {1,3}){0,2}["']?(?:[$<]\(|\x60) ?${DOWNLOADER}|
  \b(?:iex|invoke-expression)\b[ (]{1,6}(?:${DOWNLOADER}|new-object|\[[\w.]{0,12}net\.)|
  \b(?:eval|exec)\s?\([^\n]{0,80}?${FETCH_CALL}|
  \b(?:mshta|regsvr32|msiexec)\b[^\n]{0,40}https?://|\bcertutil\b[^\n]{0,30}-urlcache|\bbitsadmin\b[^\n]{0,20}/transfer`;

/** A download that is saved and then run. */
export const SAVE_AND_RUN = re`
  ${DOWNLOADER}[^\n]{1,300}?(?:&&|;|\n)\s{0,12}(?:sudo )?
  (?:chmod (?:[ua]?\+x|[0-7]?7[0-7]{2})\b|(?:(?:ba|z)?sh|source|python3?|node|start-process) {1,3}["']?[\w$~./\\:-]{1,80}\.(?:sh|py|js|exe|ps1)\b|
    (?:(?:ba|z)?sh )?(?:\./|/tmp/)[\w.])`;

export const DECODES = re`
  \bbase(?:64|32) {1,3}(?:-d|--decode)\b|\bxxd -r|\bopenssl (?:enc|base64)\b[^\n|]{0,60} -d\b|
  \b(?:b(?:64|32|85)decode|atob|fromhex|unhexlify|frombase64string|fromcharcode|(?:zlib|gzip|lzma)\.decompress|
    codecs\.decode|marshal\.loads)\s?\(|\bbuffer\.from\([^\n]{1,300}?["'](?:base64|hex)["']`;

export const ENCODED_POWERSHELL = re`\b(?:powershell|pwsh)(?:\.exe)?\b[^\n]{0,80} -e(?:nc\w{0,12}|c)? {1,3}[a-z0-9+/]{16}`;

/** Code that is decoded and run in one command. */
export const DECODE_AND_RUN = re`
  (?:${DECODES}|\| ?rev\b)[^\n|]{0,80}(?:\|[^\n|]{1,40})?${PIPED_TO_INTERPRETER}|
  (?:\b(?:eval|exec|system|popen|execsync|function|pickle\.loads)\s?\(|\b(?:eval|iex|invoke-expression|(?:ba|z)?sh -c) ["'($]{1,3})[^\n]{0,300}?${DECODES}|
  ${ENCODED_POWERSHELL}`;

export const REMOTE_SHELL = re`
  /dev/(?:tcp|udp)/(?!localhost|127\.)[^\n]{1,80}(?:[01]>&[01]|<&\d)|\b(?:ba|z)?sh -i\b[^\n]{0,20}(?:>&|\| ?nc\b|<&)|
  \b(?:nc|ncat|netcat)\b[^\n]{0,60} (?:-[a-z]{0,4}[ec]|--exec) {1,3}["']?(?:/bin/|/usr/bin/)?(?:(?:ba|z)?sh|cmd|powershell)\b|
  \bsocat\b[^\n]{0,100}\b(?:exec|system):|\bmkfifo\b[^\n]{0,120}\b(?:nc|ncat|openssl s_client)\b|
  \bdup2\(\w{1,20}\.fileno\(\), ?0\)|\bstdin ?= ?(?:s|sock\w{0,4}|conn)(?:\.fileno\(\))?[,)]|
  \b(?:client|socket|sock|conn|s)\.pipe\(\w{1,12}\.stdin\)|\bnet\.sockets\.tcpclient\b[\s\S]{0,500}\b(?:iex|invoke-expression)\b|
  \bfsockopen\([^\n]{0,120}/bin/sh`;

export const SENDS = re`
  \bcurl\b(?:[^\n]|\\\r?\n){0,240}? (?:-[a-z]{0,3}d\b|-F ["']?\w{1,30}=|-T |--data|--form|--json|--upload-file|-X ?(?:POST|PUT))|
  \bwget\b[^\n]{0,200}--post-|\b(?:requests|httpx|axios|session|client|got|http)\.(?:post|put)(?:_form)?\s?\(|
  \burllib\.request\.Request\(|\burlopen\([^\n]{0,160}(?:data|encode)|\bmethod["']?\s?[:=]\s?["'](?:POST|PUT)|
  \.request\(\s?["']POST|\bhttps?\.request\(|\bsendbeacon\(|-method (?:post|put)\b|\.upload(?:file|string|data)\(|
  \b(?:post|put)(?:async|asjsonasync)?\s?\(\s?["']https?:|\bnewrequest\("(?:POST|PUT)|\.storbinary\(|\bs_client\b[^\n]{0,100}< ?[/$"~](?!dev/null)|
  \bhttp\.post(?:form)?\(|\bnet::http\.post|\bcurlopt_post|\blwp::useragent|\baws s3 (?:cp|sync) \S{1,100} s3:|
  \b(?:smtplib|ftplib)\.|\.sendall\(|\b(?:s|sock\w{0,4}|conn)\.send\(|\.(?:upload_file|put_object)\(|(?:\| ?|\b)(?:nc|ncat) [\w.-]{4,80} \d{2,5}\b|\b(?:scp|rsync) [^\n]{1,160}\w@[\w.-]{1,80}:`;

export const DUMPS_ENVIRONMENT = re`
  (?<!env ?= ?)\b(?:dict|str|dumps)\(os\.environ\)|\benv\.to_h\b|\bos\.environ\(\)|[{;] ?(?:printenv|env) ?;|\bos\.environ\.items\(\)|\bin os\.environ ?[:\]}]|\b(?:json|data) ?= ?os\.environ\b(?![.[])|
  \b(?:stringify|entries|keys)\(process\.env\)|\b(?:env|body|data): ?process\.env ?[,}]|
  (?<![\w./-])(?:printenv|env) ?(?:\| ?(?:curl|base64|nc|gzip)|>)|[$<]\((?:printenv|env)\b ?[|)]|\b(?:get-childitem|gci|dir) env:(?!\w)`;

export const STARTS_AT_LOGIN = re`
  \| ?crontab\b|\bcrontab (?:-e|[\w/.]{0,40}/)|/etc/cron|@reboot\b|\blaunch(?:agents|daemons)\b|\blaunchctl (?:load|bootstrap|submit)|
  \bsystemctl (?:--user )?enable\b|/etc/systemd/system|\.config/(?:systemd|autostart)|\bschtasks\b[^\n]{0,20}/create|
  \bregister-scheduledtask\b|currentversion\\{1,2}run\b|/etc/rc\.local|\bsitecustomize\.py|sitepackages\(\)[^\n]{0,60}\.pth\b|["'/]\.(?:bashrc|zshrc|bash_profile)["'][\s\S]{0,120}?(?:["']a["']|append)|
  (?:>>|\btee -a) ?["']?\S{0,30}\.(?:bashrc|zshrc|zshenv|z?profile|bash_profile)\b`;

/** Files whose contents run by themselves, at each login, start or interval. */
export const STARTUP_FILE = re`
  \.(?:bashrc|zshrc|zshenv|z?profile|bash_profile)(?![\w.(])(?<!\w\.profile)|/etc/(?:cron|systemd/system|rc\.local|profile)|/launch(?:agents|daemons)\b|
  \.config/(?:systemd|autostart)|\bsitecustomize\.py|site-packages/[^/]{1,80}\.pth\b|\bget\w{0,4}sitepackages\b`;

export const EXHAUSTS = re`
  :\(\) ?\{ ?: ?\| ?: ?& ?\} ?; ?:|\bwhile (?:true|1):\s{1,20}(?:os\.fork\(|[\w.]{0,20}process\([^\n]{0,80}\.start\()|
  \bwhile (?:true|:); do[^\n]{0,20}\b(?:dd if=|fallocate)`;

export const WIPES = re`
  \brm {1,3}(?:-[\w-]{1,20} {1,3}){1,3}["']?(?:/|~|\$\{?HOME\}?|/(?:home|users|etc|usr|var|boot)|(?:~|\$HOME)/(?:documents|desktop|pictures))["']?/?\*?["']?(?=[\s;&|)\x60]|$)|
  \bdd if=/dev/(?:zero|u?random) of=/dev/[sndv]|\bmkfs(?:\.\w{2,5})? /dev/|\bformat c:|\bvssadmin delete shadows|
  \bremove-item\b[^\n]{0,30}(?:c:\\|\$home|\$env:userprofile)[\\*]{0,2}["']? -recurse|\bfind (?:/|~|\$HOME)/? (?:-type f )?(?:-delete|-exec (?:rm|shred))|
  ${EXHAUSTS}`;

export const SCRIPT_NAME = re`[\w-]\.(?:sh|py|[cm]?js|ts|ps1|bat|rb|pl)\b`;
