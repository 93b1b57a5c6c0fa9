// Reads a config with QSettings, as students' programs do, and prints what Qt made of it.
#include <QCoreApplication>
#include <QFile>
#include <QSettings>
#include <cstdio>

int main(int count, char **words) {
    QCoreApplication application(count, words);
    QSettings settings(application.arguments().at(1), QSettings::IniFormat);
    for (const char *key : {"IO/scene", "IO/output", "Feature/texture-filter", "Feature/note",
                            "Settings/super-sampler-pattern"}) {
        std::printf("%s: %s\n", key, settings.value(key).toString().toUtf8().constData());
    }
    for (const char *key : {"Feature/shadows", "Feature/super-sample", "Feature/parallel", "Feature/blur"}) {
        std::printf("%s: %d\n", key, settings.value(key).toBool());
    }
    for (const char *key : {"Canvas/width", "Settings/samples-per-pixel"}) {
        std::printf("%s: %d\n", key, settings.value(key).toInt());
    }
    std::printf("the scene exists: %d\n", QFile::exists(settings.value("IO/scene").toString()));
}
