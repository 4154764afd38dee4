export const scripts: Record<string, string> = {};
