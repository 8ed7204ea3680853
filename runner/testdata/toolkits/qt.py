from PyQt6.QtWidgets import QApplication, QCheckBox, QFormLayout, QLabel, QLineEdit, QPushButton, QWidget

app = QApplication([])
window = QWidget(windowTitle="Order")
said, name, gift = QLabel("Nothing yet"), QLineEdit(), QCheckBox("Gift")
form = QFormLayout(window)
form.addRow("Name", name)
form.addRow(gift)
for word in "Keep", "Erase":
    form.addRow(QPushButton(word, clicked=lambda _, word=word: said.setText(f"{word} {name.text()} {gift.isChecked()}")))
form.addRow(said)
window.move(200, 150)
window.show()
app.exec()
