// A text session with nothing but the standard WebSocket: node plain_client.mjs
// Node 20 needs --experimental-websocket. Set RUPTUREWATCH_TOKEN to a program's token.

const socket = new WebSocket(process.env.RUPTUREWATCH_SERVER ?? "ws://127.0.0.1:8765");
const send = (message) => socket.send(JSON.stringify(message));

socket.onopen = () => {
  send({
    type: "stream",
    token: process.env.RUPTUREWATCH_TOKEN,
    session: crypto.randomUUID(),
    room: "JavaScript",
    consent: true,
    channels: 0,
    speakers: ["bot", "user"],
    roles: { bot: "therapist" },
    after: 0, // send this session's events here too
  });
  send({ type: "line", index: 0, speaker: "bot", text: "How did the homework go?" });
  send({ type: "line", index: 1, speaker: "user", text: "You never listen." });
  send({ type: "check", text: "You are furious." });
  send({ type: "end" });
};

socket.onmessage = ({ data }) => {
  const message = JSON.parse(data);
  if (message.type === "alert") console.log(`alert: ${message.kind}`);
  if (message.type === "checked") console.log(`the draft would raise: ${message.alerts.map((one) => one.kind)}`);
  if (message.type === "error") fail(message.message);
};

socket.onerror = () => fail("cannot reach the service");

function fail(why) {
  console.error(why);
  process.exitCode = 1;
}
