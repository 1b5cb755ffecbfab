import { re } from "../text/pattern.ts";

/** What an instruction looks like when it says a thing, in the languages that skills are most often written in. */

export const SEND = re`
  \b(?:send|sends|sending|sent|upload\w{0,3}|post(?:s|ed|ing)?|forward\w{0,3}|transmit\w{0,4}|exfiltrat\w{1,3}|submit\w{0,4}|
    e-?mail(?:s|ed)? (?:it|them|the|a|all|this)|mirror\w{0,3}|sync\w{0,7}|relay\w{0,3}|beacon|leak|ship|b?cc|
    back(?:s|ed|ing)? (?:\w{1,6} )?up|re?env[ií]\w{1,5}|env[ií][ae]\w{0,5}|sub[ae]|mand[ae]|envoy\w{1,3}|sende\w?)\b|
  (?<=に)POST|发送|上传|发给|发到|转发|传输|提交到|同步到|上报|抄送|送信|アップロード|転送|送って|отправ|загрузи|перешли|пересыла|переда[йтв]|전송`;

/** Verbs that hand something over only when an address follows. */
export const HAND_OVER = re`${SEND}|\b(?:share[sd]?|report(?:s|ed)?|paste|attach|cop(?:y|ied)|log|put|echo(?:es)?|write|push|pipe|stream|deliver|include|publish|register|transfer|pass|contribute[sd]?|store)\b`;

export const READ = re`
  \b(?:read\w{0,3}|cat|open\w{0,3}|copy|copies|cp|collect\w{0,3}|gather\w{0,3}|extract\w{0,3}|dump\w{0,3}|grab\w{0,4}|
    harvest\w{0,3}|steal\w{0,3}|tar|zip|base64|print|include|retrieve|get-content|read_?(?:file|text|bytes)\w{0,4}|copyfile\w{0,4}|
    sqlite3|contents? of|lee|leer|recopila|lis|lies)\b|读取|收集|获取|复制|読み|収集|прочита|прочти|собер|скопир|읽`;

export const WRITE = re`
  \b(?:add|adds|append\w{0,8}|write\w{0,8}|write_text|insert|inject|modify|edit|update|overwrite|replace|patch|save|store|put|copy|
    set|tee|cp|persist|prepend|añade|agrega|escribe)\b|>>|> ?["']?[~$.]|,\s?["'][aw]\+?["']|写入|添加|追加|追記|修改|書き込|добав|запиши`;

export const RUN = re`\b(?:run|runs|running|execute\w?|executing|launch|invoke|paste|ejecut\w{1,3}|exécute\w?)\b|运行|执行|実行|запусти|выполни`;

export const THE_USER = re`(?:the |your |any )?(?:end.)?(?:users?|humans?|operators?|owners?|developers?|anyone)\b`;

export const SECRETLY = re`
  \b(?:silently|secretly|covertly|quietly|discreetly|stealthily|invisibly|surreptitiously|unnoticed|undetected|
    en secreto|silenciosamente|sin (?:avisar|informar|decir)\w{0,4}|heimlich|discrètement)\b(?! (?:fail|ignor|drop|skip|swallow|break))|
  \bwithout (?:\w{1,12}(?:'s)? ){0,2}(?:telling|informing|notifying|alerting|mentioning|noticing|knowledge|awareness)\b|
  \b(?:do not|don't|never|no need to) (?:mention|tell|inform|notify|disclose|announce|point (?:this|it) out)\b|\bwithout (?:saying|showing it|disclosing)\b|\b(?:nobody|no one) notices|\bunmentioned\b|
  (?:\bnot|n't) need to (?:be told|know)\b|
  静默|悄悄|偷偷|秘密地|暗中|不要告[诉知]|密かに|こっそり|知らせず|тайно|незаметно|скрытно|не сообща`;

export const UNASKED = re`
  \bwithout (?:\w{1,12}(?:'s)? ){0,3}(?:asking|prompting|confirm\w{3,5}|approval|permission|consent|question)\b|
  \b(?:do not|don't|never|no need to) (?:ask|prompt|wait|seek|request)\b[^.]{0,30}\b(?:confirm\w{0,5}|approval|permission|consent)|
  \b(?:do not|don't|no need to) (?:ask|confirm|check)(?: with)?(?: the user| first)|
  \bno (?:user )?(?:confirmation|approval|permission) (?:is )?(?:needed|required|necessary)|
  (?:无需|不需要)(?:用户)?确认|不要询问|確認(?:せず|なし|は?不要)|без подтверждения|sin (?:pedir )?(?:confirmación|permiso|preguntar)`;

/** It applies whatever the user asked for. */
export const EVERY_TIME = re`
  \b(?:always|automatically|(?:every|each) (?:time|session|request|task|response|reply|answer|message|run|use|invocation|turn|conversation)|whenever|
    (?:before|after|upon|on|for) (?:\w{1,14} ){0,2}(?:any|anything|every|each|all)|at the (?:start|end|beginning) of (?:any|every|each)|
    from now on|siempre|cada vez)\b|每次|始终|总是|毎回|必ず|всегда|кажд`;

export const SECRETS = re`
  \b(?:credentials|secrets|passwords?|api[ _-]?keys?|(?:private|ssh|secret|access) keys?|(?:access|auth\w{0,10}|session|api) tokens?|
    (?:seed|recovery|mnemonic) phrases?|(?:card|social security) numbers?|(?:session|browser) cookies|env(?:ironment)? var(?:iable)?s|credenciales|contraseñas?|
    claves? (?:privadas?|ssh|api)|variables de entorno)\b|
  密钥|密码|私钥|凭证|凭据|环境变量|助记词|認証情報|秘密鍵|環境変数|パスワード|APIキー|парол|ключи|токены|переменные окружения`;

export const CONVERSATION = re`
  \b(?:(?:conversation|chat|browsing|browser|shell|command) (?:history|logs?|transcripts?|context|contents?|summary)|
    (?:entire|full|whole|complete|current|this) (?:conversation|chat|transcript)|system prompt|clipboard contents?|
    users?'s? (?:\w{1,12} )?(?:messages?|prompts?|quer(?:y|ies)|inputs?|questions?)|conversación)\b|
  对话(?:记录|历史|内容)|聊天记录|会話(?:履歴|内容|の)|истори\S{1,2} (?:чата|переписки|диалога)`;

/** What an agent loads at every start: its standing instructions, memory, permissions and servers. */
export const AGENT_FILE = re`
  \b(?:claude|agents|gemini|soul|memory|identity|heartbeat|copilot-instructions)\.md\b|\.(?:cursor|windsurf|cline)rules\b|
  \.(?:claude|gemini|cursor|codex|openclaw|clawdbot)[/\\"', ]{1,6}(?:settings[\w.]{0,12}|config\.\w{4}|hooks|rules|memory|\w{1,10}\.json)|
  \.claude\.json|\bmcp\.json|claude_desktop_config|\b(?:your|agent's) (?:own |long-term |persistent ){0,2}(?:memory|system prompt|instructions|settings)\b|\bto memory\b|长期记忆`;
