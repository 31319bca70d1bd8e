package Testing;

# What the tests share. They run on the engine in PERCUDA_ENGINE, which is interp if that is not set.

use v5.36;

use Exporter   qw(import);
use File::Spec ();
use File::Temp ();
use Test::More ();

our @EXPORT_OK = qw(dies_like engine error_of run_perl run_program slurp write_file);

## no critic (RequireLocalizedPunctuationVars): these hold for the whole test, and for what it starts
my $cache = File::Temp->newdir;
$ENV{PERCUDA_ENGINE} ||= 'interp';
$ENV{PERCUDA_CACHE}  ||= "$cache";
$ENV{PERCUDA_FALLBACK} = 0;    # Or perl could hide a kernel that is not compiled.
## use critic

sub engine () { return $ENV{PERCUDA_ENGINE} }

sub error_of :prototype(&) ($code) {
    return eval { $code->(); 1 } ? 'no error' : "$@";
}

# The words must be in the message itself, not in the source line that it quotes.
sub dies_like :prototype(&$$) ($code, $words, $name) {
    local $Test::Builder::Level = $Test::Builder::Level + 1;    ## no critic (ProhibitPackageVars)
    my ($message) = split /\n/x, &error_of($code);
    return Test::More::like($message, ref $words ? $words : qr/\Q$words\E/x, $name);
}

sub slurp ($path) {
    open my $file, '<:raw', $path or die "cannot read $path: $!\n";
    my $text = do { local $/ = undef; readline $file };
    close $file;
    return $text;
}

sub write_file ($path, $text) {
    open my $file, '>', $path or die "cannot write $path: $!\n";
    print {$file} $text;
    close $file or die "cannot write $path: $!\n";
    return $path;
}

# What another perl prints, errors included, and then its status if that is not 0.
sub run_perl ($input, @arguments) {
    my $folder = File::Temp->newdir;
    write_file("$folder/input", $input);
    local $ENV{PERL5LIB} = join q{:}, map { File::Spec->rel2abs($_) } grep { !ref } @INC;
    open my $pipe, q{-|}, 'sh', '-c', 'exec "$@" <"$0" 2>&1', "$folder/input", $^X, @arguments
      or die "cannot run perl: $!\n";
    my $output = do { local $/ = undef; readline $pipe };
    return close $pipe ? $output : "$output(status $?)";
}

sub run_program ($text) {
    my $folder = File::Temp->newdir;
    return run_perl(q{}, write_file("$folder/program.pl", $text));
}

1;
