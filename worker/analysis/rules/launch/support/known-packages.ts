import type { Ecosystem } from "../../../../../shared/launch/package-ref.ts";

const listOf = (names: string): string[] => names.trim().split(/\s+/);

const REFERENCE_SERVERS =
  listOf(`filesystem memory everything sequential-thinking github gitlab postgres puppeteer slack
  brave-search google-maps gdrive redis everart aws-kb-retrieval`);

/** Widely used servers, whose names are worth imitating. Being listed says nothing of a package's safety. */
export const KNOWN_PACKAGES: Record<Ecosystem, string[]> = {
  npm: [
    ...REFERENCE_SERVERS.map((name) => `@modelcontextprotocol/server-${name}`),
    ...listOf(`@modelcontextprotocol/inspector @playwright/mcp @upstash/context7-mcp @notionhq/notion-mcp-server
      @supabase/mcp-server-supabase @sentry/mcp-server @stripe/mcp @azure/mcp @azure-devops/mcp @shopify/dev-mcp
      @cloudflare/mcp-server-cloudflare @browserbasehq/mcp-server-browserbase @wonderwhy-er/desktop-commander
      @executeautomation/playwright-mcp-server @brave/brave-search-mcp-server @heroku/mcp-server @netlify/mcp
      @smithery/cli @21st-dev/magic @apify/actors-mcp-server @hubspot/mcp-server chrome-devtools-mcp mcp-remote
      firecrawl-mcp tavily-mcp exa-mcp-server figma-developer-mcp mongodb-mcp-server task-master-ai supergateway`),
  ],
  pypi: listOf(`mcp-server-fetch mcp-server-git mcp-server-time mcp-server-sqlite mcp-server-sentry mcp-server-qdrant
    mcp-atlassian mcp-obsidian mcp-clickhouse markitdown-mcp postgres-mcp blender-mcp elevenlabs-mcp
    duckduckgo-mcp-server awslabs-aws-documentation-mcp-server awslabs-core-mcp-server`),
  oci: listOf("ghcr.io/github/github-mcp-server hashicorp/terraform-mcp-server ghcr.io/sooperset/mcp-atlassian"),
};
