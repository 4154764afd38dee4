export const timeline: Record<string, string> = {};
