export const redis: Record<string, string> = {};
