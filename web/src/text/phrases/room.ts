export const room: Record<string, string> = {};
